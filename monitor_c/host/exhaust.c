#include "exhaust.h"

#include <string.h>

#include "mltl_block.h"

enum { MOST_STEPS = 31 };
enum plane_group { IS_TRUE, IS_FALSE, TRUE_WHEN_FINISHED };

/* What the monitor has reported so far. A log only grows, so its copies can share their values. */
typedef struct verdict_log {
    bool *values;
    uint32_t room;
    uint32_t count;
    bool garbled; /* another id, a gap, an overlap, or more steps than any trace here has */
} verdict_log;

static uint32_t low_bits(uint32_t count) { return (UINT32_C(1) << count) - 1; }

static verdict_log empty_log(const mltl_sweep *sweep) {
    return (verdict_log){sweep->values, sweep->lead_rows + sweep->steps, 0, false};
}

static void record_batch(void *context, const mltl_batch *batch) {
    verdict_log *log = context;
    if (batch->id != 0 || batch->first != log->count || batch->count == 0 || batch->count > log->room - log->count) {
        log->garbled = true;
        return;
    }
    for (uint32_t i = 0; i < batch->count; i++)
        log->values[log->count++] = batch->bits ? batch->bits[i / MLTL_WORD_BITS] >> i % MLTL_WORD_BITS & 1 : batch->value;
}

static void record_run(void *context, uint32_t id, uint64_t last_step, bool value) {
    const verdict_log *log = context;
    const mltl_batch batch = {log->count, last_step + 1 - log->count, NULL, id, value};
    record_batch(context, &batch);
}

/* `open` is the log after the trace's last row, `finished` the log once it is declared over. */
static bool agrees(const mltl_sweep *sweep, const mltl_mismatch *at, const verdict_log *open,
                   const verdict_log *finished) {
    const uint32_t steps = sweep->lead_rows + at->rows;
    if (at->status != MLTL_OK || finished->garbled || finished->count != steps) return false;
    const size_t words = (((size_t)1 << (at->rows * sweep->atoms)) + 63) / 64, group = steps * words;
    const uint64_t *word = sweep->truth[at->rows - 1] + at->trace / 64;
    uint64_t differences = 0;
    for (uint32_t step = 0; step < steps; step++, word += words) {
        const uint64_t value = 0 - (uint64_t)finished->values[step], decided = 0 - (uint64_t)(step < open->count);
        differences |= word[IS_TRUE * group] ^ (decided & value);
        differences |= word[IS_FALSE * group] ^ (decided & ~value);
        differences |= word[TRUE_WHEN_FINISHED * group] ^ value;
    }
    return !(differences >> at->trace % 64 & 1);
}

/* Some rows of the lead-in, numbered as a trace is. */
static uint32_t lead_in_rows(const mltl_sweep *sweep, uint32_t first, uint32_t rows) {
    uint32_t cells = 0;
    for (uint32_t i = 0; i < rows * sweep->atoms; i++) cells |= (uint32_t)sweep->lead_in[first * sweep->atoms + i] << i;
    return cells;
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
    verdict_log logs[MOST_STEPS + 1] = {empty_log(sweep)};
    uint32_t trace = 0;
    uint32_t rows = 1;
    for (uint32_t row = 0; row < sweep->lead_rows; row++) {
        *mismatch = (mltl_mismatch){trace, rows, step_row(monitor, sweep, lead_in_rows(sweep, row, 1), &logs[0])};
        if (mismatch->status != MLTL_OK) return false;
    }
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

static mltl_status feed_block(mltl_monitor *monitor, const mltl_sweep *sweep, uint32_t trace, uint32_t rows,
                              verdict_log *log) {
    for (uint32_t signal = 0; signal < sweep->signals; signal++) {
        uint32_t cells = trace >> sweep->atom_of_signal[signal];
        mltl_word column = 0;
        for (uint32_t row = 0; row < rows; row++, cells >>= sweep->atoms) column |= (mltl_word)(cells & 1) << row;
        *(mltl_word *)mltl_column(monitor, signal) = column;
    }
    return mltl_feed(monitor, rows, record_batch, log);
}

bool mltl_exhaust_blocks(mltl_monitor *monitor, size_t arena_bytes, uint8_t *snapshots, const mltl_sweep *sweep,
                         mltl_mismatch *mismatch) {
    verdict_log led_in = empty_log(sweep);
    for (uint32_t row = 0, rows; row < sweep->lead_rows; row += rows) {
        rows = sweep->lead_rows - row < sweep->steps ? sweep->lead_rows - row : sweep->steps;
        const mltl_status status = feed_block(monitor, sweep, lead_in_rows(sweep, row, rows), rows, &led_in);
        *mismatch = (mltl_mismatch){0, sweep->steps, status};
        if (status != MLTL_OK) return false;
    }
    memcpy(snapshots, monitor, arena_bytes);
    for (uint32_t trace = 0; trace <= low_bits(sweep->steps * sweep->atoms); trace++) {
        if (sweep->lead_rows) memcpy(monitor, snapshots, arena_bytes);
        else mltl_reset(monitor);
        verdict_log open = led_in;
        mltl_status status = feed_block(monitor, sweep, trace, sweep->steps, &open);
        verdict_log finished = open;
        if (status == MLTL_OK) status = mltl_feed_end(monitor, record_batch, &finished);
        *mismatch = (mltl_mismatch){trace, sweep->steps, status};
        if (!agrees(sweep, mismatch, &open, &finished)) return false;
    }
    return true;
}
