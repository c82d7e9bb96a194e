#include "exhaust.h"

#include <string.h>

#include "mltl_block.h"

enum { MOST_STEPS = 31 };
enum plane_group { IS_TRUE, IS_FALSE, TRUE_WHEN_FINISHED };

/* What the monitor has reported so far, a bit for each step. */
typedef struct verdict_log {
    uint32_t decided;
    uint32_t values;
    uint32_t count;
    bool garbled; /* another id, a gap, an overlap, or more steps than any trace here has */
} verdict_log;

static uint32_t low_bits(uint32_t count) { return (UINT32_C(1) << count) - 1; }

static void record(verdict_log *log, uint32_t id, uint64_t first, uint64_t count, uint32_t values) {
    if (id != 0 || first != log->count || count == 0 || count > MOST_STEPS - log->count) {
        log->garbled = true;
        return;
    }
    log->values |= (values & low_bits((uint32_t)count)) << log->count;
    log->count += (uint32_t)count;
    log->decided = low_bits(log->count);
}

static void record_run(void *context, uint32_t id, uint64_t last_step, bool value) {
    verdict_log *log = context;
    record(log, id, log->count, last_step + 1 - log->count, value ? UINT32_MAX : 0);
}

static void record_batch(void *context, const mltl_batch *batch) {
    uint32_t constant = batch->value ? UINT32_MAX : 0;
    record(context, batch->id, batch->first, batch->count, batch->bits ? (uint32_t)batch->bits[0] : constant);
}

static uint32_t expected_steps(const mltl_sweep *sweep, uint32_t trace, uint32_t rows, enum plane_group group) {
    size_t words = (((size_t)1 << (rows * sweep->atoms)) + 63) / 64;
    const uint64_t *word = sweep->truth[rows - 1] + (size_t)group * rows * words + trace / 64;
    uint32_t steps = 0;
    for (uint32_t step = 0; step < rows; step++, word += words) {
        steps |= (uint32_t)(*word >> (trace % 64) & 1) << step;
    }
    return steps;
}

/* `open` is the log after the trace's last row, `finished` the log once it is declared over. */
static bool agrees(const mltl_sweep *sweep, const mltl_mismatch *at, const verdict_log *open,
                   const verdict_log *finished) {
    return at->status == MLTL_OK && !finished->garbled &&
           open->values == expected_steps(sweep, at->trace, at->rows, IS_TRUE) &&
           (open->decided & ~open->values) == expected_steps(sweep, at->trace, at->rows, IS_FALSE) &&
           finished->count == at->rows &&
           finished->values == expected_steps(sweep, at->trace, at->rows, TRUE_WHEN_FINISHED);
}

static mltl_status step_row(mltl_monitor *monitor, const mltl_sweep *sweep, uint32_t row, verdict_log *log) {
    for (uint32_t signal = 0; signal < sweep->signals; signal++) {
        mltl_status status = mltl_set_bool(monitor, signal, row >> sweep->atom_of_signal[signal] & 1);
        if (status != MLTL_OK) return status;
    }
    return mltl_step(monitor, record_run, log);
}

/* A walk over the tree of prefixes. The core keeps all its state in its arena, so putting back a copy of the
 * arena returns to a prefix, and each prefix is fed once rather than once for every trace that starts so. */
bool mltl_exhaust_rows(mltl_monitor *monitor, size_t arena_bytes, uint8_t *snapshots, const mltl_sweep *sweep,
                       mltl_mismatch *mismatch) {
    const uint32_t last_row = low_bits(sweep->atoms);
    verdict_log logs[MOST_STEPS + 1] = {{0, 0, 0, false}};
    uint32_t trace = 0;
    uint32_t rows = 1;
    memcpy(snapshots, monitor, arena_bytes);
    for (;;) {
        memcpy(monitor, snapshots + (rows - 1) * arena_bytes, arena_bytes);
        logs[rows] = logs[rows - 1];
        mltl_status status = step_row(monitor, sweep, trace >> ((rows - 1) * sweep->atoms), &logs[rows]);
        if (rows < sweep->steps) memcpy(snapshots + rows * arena_bytes, monitor, arena_bytes);
        verdict_log finished = logs[rows];
        if (status == MLTL_OK) status = mltl_finish(monitor, record_run, &finished);
        *mismatch = (mltl_mismatch){trace, rows, status};
        if (!agrees(sweep, mismatch, &logs[rows], &finished)) return false;

        if (rows < sweep->steps) {
            rows++;
            continue;
        }
        while (trace >> ((rows - 1) * sweep->atoms) == last_row) {
            if (--rows == 0) return true;
            trace &= low_bits(rows * sweep->atoms);
        }
        trace += UINT32_C(1) << ((rows - 1) * sweep->atoms);
    }
}

bool mltl_exhaust_blocks(mltl_monitor *monitor, const mltl_sweep *sweep, mltl_mismatch *mismatch) {
    for (uint32_t trace = 0; trace <= low_bits(sweep->steps * sweep->atoms); trace++) {
        mltl_reset(monitor);
        for (uint32_t signal = 0; signal < sweep->signals; signal++) {
            uint32_t cells = trace >> sweep->atom_of_signal[signal];
            mltl_word column = 0;
            for (uint32_t step = 0; step < sweep->steps; step++, cells >>= sweep->atoms) {
                column |= (mltl_word)(cells & 1) << step;
            }
            *(mltl_word *)mltl_column(monitor, signal) = column;
        }
        verdict_log open = {0, 0, 0, false};
        mltl_status status = mltl_feed(monitor, sweep->steps, record_batch, &open);
        verdict_log finished = open;
        if (status == MLTL_OK) status = mltl_feed_end(monitor, record_batch, &finished);
        *mismatch = (mltl_mismatch){trace, sweep->steps, status};
        if (!agrees(sweep, mismatch, &open, &finished)) return false;
    }
    return true;
}
