/* Bytecode of past formulas over p, q, r and s, a row at a time, through the core as firmware builds it. */
#include "driver.h"
#include "mltl.h"
#include "mltl_names.h"

/* A past formula's every report is one step. */
static void keep(void *verdicts, uint32_t id, uint64_t step, bool value) {
    ((uint8_t *)verdicts)[step] |= (uint8_t)(value << id);
}

int main(int count, char **arguments) {
    size_t size, row_count, arena_bytes;
    mltl_monitor *monitor;
    require(count == 4, "usage: mltl_step BYTECODE ROWS VERDICTS");
    const uint8_t *code = read_file(arguments[1], &size), *rows = read_file(arguments[2], &row_count);
    uint8_t *verdicts = zeroed(row_count);
    require(mltl_check(code, size, 1, &arena_bytes) == MLTL_OK &&
                mltl_load(&monitor, zeroed(arena_bytes), arena_bytes, code, size, 1) == MLTL_OK,
            "cannot load the bytecode");
    const uint32_t signals = mltl_signal_count(code);
    int bit_of[4];
    require(signals <= 4, "too many signals");
    for (uint32_t i = 0; i < signals; i++) bit_of[i] = mltl_signal_at(code, i).name[0] - 'p';
    for (size_t row = 0; row < row_count; row++) ((volatile uint8_t *)verdicts)[row] = 0; /* takes the page faults */

    const double start = cpu_seconds();
    for (size_t row = 0; row < row_count; row++) {
        for (uint32_t i = 0; i < signals; i++) mltl_set_bool(monitor, i, rows[row] >> bit_of[i] & 1);
        mltl_step(monitor, keep, verdicts);
    }
    return conclude(arguments[3], verdicts, row_count, cpu_seconds() - start);
}
