/* Bytecode over a0 to a7, from packed bits in memory to packed bits in memory, through the host's engine. */
#include "driver.h"

#include <string.h>

#include "bits.h"
#include "engine.h"

enum { ROUNDS = 7 };

static double run(mltl_engine *engine, uint64_t *const *columns, size_t rows, mltl_bits *verdicts) {
    const double start = cpu_seconds();
    for (size_t first = 0; first < rows; first += engine->block_rows) {
        const uint32_t count = rows - first < engine->block_rows ? (uint32_t)(rows - first) : engine->block_rows;
        for (uint32_t i = 0; i < engine->signal_count; i++)
            memcpy(engine->columns[i], columns[i] + first / 64, (count + 63) / 64 * 8);
        require(mltl_feed(engine->monitor, count, mltl_bits_take, verdicts) == MLTL_OK, "the monitor stopped");
    }
    return cpu_seconds() - start;
}

int main(int count, char **arguments) {
    size_t size, row_count;
    require(count == 4, "usage: packed_bits BYTECODE ROWS VERDICTS");
    const uint8_t *code = read_file(arguments[1], &size), *rows = read_file(arguments[2], &row_count);
    mltl_engine *engine = mltl_engine_new(code, size, mltl_best_block_rows(code, size));
    require(engine && engine->signal_count <= 8, "cannot load the bytecode");
    uint64_t *columns[8];
    for (uint32_t i = 0; i < engine->signal_count; i++) {
        const int bit = engine->signals[i].name[1] - '0';
        columns[i] = zeroed(row_count / 8 + 8);
        for (size_t row = 0; row < row_count; row++) columns[i][row / 64] |= (uint64_t)(rows[row] >> bit & 1) << row % 64;
    }

    const uint32_t ids = mltl_requirement_count(code);
    uint64_t *room = zeroed(ids * mltl_bits_room(row_count) * 8);
    mltl_bits *bits = NULL;
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        if (bits) mltl_bits_free(bits);
        require((bits = mltl_bits_new(ids, row_count, room)) != NULL, "out of memory");
        mltl_reset(engine->monitor);
        const double seconds = run(engine, columns, row_count, bits);
        if (round == 0 || seconds < best) best = seconds;
    }

    uint8_t *verdicts = zeroed(row_count), *unpacked = zeroed(row_count);
    for (uint32_t id = 0; id < ids; id++) {
        mltl_bits_unpack(bits->of + id, unpacked);
        for (size_t row = 0; row < bits->of[id].decided; row++) verdicts[row] |= (uint8_t)(unpacked[row] << id);
    }
    return conclude(arguments[3], verdicts, row_count, best);
}
