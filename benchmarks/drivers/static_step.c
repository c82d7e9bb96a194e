/* Past formulas over p, q, r and s, a row at a time, through `export --backend static --name spec`.
 * The monitor is compiled by itself, as firmware would have it, and SPEC is not read. */
#include "driver.h"
#include "spec_monitor.h"

/* A past formula's every report is one step. */
static void keep(void *verdicts, uint32_t id, uint64_t step, bool value) {
    ((uint8_t *)verdicts)[step] |= (uint8_t)(value << id);
}

int main(int count, char **arguments) {
    static spec_monitor monitor;
    size_t row_count;
    require(count == 4, "usage: static_step SPEC ROWS VERDICTS");
    const uint8_t *rows = read_file(arguments[2], &row_count);
    uint8_t *verdicts = zeroed(row_count);
    require(spec_start(&monitor) == MLTL_OK, "cannot start the monitor");
    for (size_t row = 0; row < row_count; row++) ((volatile uint8_t *)verdicts)[row] = 0; /* takes the page faults */

    const double start = cpu_seconds();
    for (size_t row = 0; row < row_count; row++) {
        const spec_inputs inputs = {rows[row] & 1, rows[row] >> 1 & 1, rows[row] >> 2 & 1, rows[row] >> 3 & 1};
        spec_step(&monitor, &inputs, keep, verdicts);
    }
    return conclude(arguments[3], verdicts, row_count, cpu_seconds() - start);
}
