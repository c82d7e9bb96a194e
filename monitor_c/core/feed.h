/* The ways in for rows, behind both public interfaces: quick.c for a single step, and feed.c for all else. */
#ifndef MLTL_FEED_H
#define MLTL_FEED_H

#include "arena.h"

#define MLTL_STREAM_BYTES MLTL_BYTES(MLTL_STREAM_FIELDS)
#define MLTL_REPORT_BYTES MLTL_BYTES(MLTL_REPORT_FIELDS)

/* Who hears the verdicts: `sink` as batches, or `report` as runs. At most one of the two is set. */
typedef struct mltl_listener {
    mltl_batch_fn sink;
    mltl_verdict_fn report;
    void *context;
} mltl_listener;

/* Takes one row as one step. */
mltl_status mltl_take_step(mltl_monitor *monitor, const mltl_listener *listener);

/* Takes `rows` rows as `steps` steps: one for each row, or many for a single row. No rows finish the trace. */
mltl_status mltl_take_rows(mltl_monitor *monitor, uint32_t rows, uint64_t steps, const mltl_listener *listener);

/* The bytecode's tables that a row needs. Each ends where the next starts. */
typedef struct mltl_tables {
    const uint8_t *instructions, *streams, *operands, *reports, *end;
} mltl_tables;

MLTL_INLINE mltl_tables mltl_tables_of(const mltl_monitor *monitor) {
    const uint8_t *code = monitor->code;
    mltl_tables tables;
    tables.instructions = code + monitor->instructions_at;
    tables.streams = mltl_next_table(code, MLTL_INSTRUCTIONS, tables.instructions, MLTL_INSTRUCTION_FIELDS);
    tables.operands = mltl_next_table(code, MLTL_STREAMS, tables.streams, MLTL_STREAM_FIELDS);
    tables.reports = mltl_next_table(code, MLTL_OPERANDS, tables.operands, 1);
    tables.end = mltl_next_table(code, MLTL_REPORTS, tables.reports, MLTL_REPORT_FIELDS);
    return tables;
}

/* The general path's state during one call. */
typedef struct mltl_feeding {
    mltl_sweep sweep;
    mltl_monitor *monitor;
    const mltl_listener *listener;
    mltl_tables tables; /* whose `reports` leave out those on registers */
    uint32_t rows;
} mltl_feeding;

void mltl_start_feeding(mltl_feeding *feed, mltl_monitor *monitor, uint32_t rows, uint64_t steps,
                        const mltl_listener *listener);

/* Decides all it can of one stream, and reports that. Returns the first report on a later stream. */
const uint8_t *mltl_visit(mltl_feeding *feed, const uint8_t *record, mltl_stream *stream, const uint8_t *report);

/* After a first sweep: sweeps again while some ring is full, then counts the new steps. */
mltl_status mltl_end_feeding(mltl_feeding *feed);

/* The reports on one stream lie together, in the order of the streams. */
MLTL_INLINE bool mltl_is_report_on(mltl_monitor *monitor, const uint8_t *report, const mltl_stream *stream) {
    return mltl_streams(monitor) + mltl_field(report, MLTL_REPORT_OPERAND) / 2u == stream;
}

/* The requirement of `report` has `value` from `first` to before `end`. */
MLTL_INLINE void mltl_tell_run(const mltl_listener *listener, const uint8_t *report, uint64_t first, uint64_t end,
                               bool value) {
    const uint32_t id = mltl_field(report, MLTL_REPORT_ID);
    if (listener->report) {
        listener->report(listener->context, id, end - 1u, value);
    } else if (listener->sink) {
        const mltl_batch batch = {first, end - first, NULL, id, value};
        listener->sink(listener->context, &batch);
    }
}

/* The first row of a bool register. */
MLTL_INLINE bool mltl_first_row(mltl_monitor *monitor, uint32_t operand) {
    return ((*(const mltl_word *)mltl_register(monitor, MLTL_BOOL, operand / 2u) ^ operand) & 1u) != 0;
}

/* Requirements without temporal operators need no stream, and their reports come first. This tells those from
 * `report` on, for one row that holds up to before step `end`. Returns the first report on a stream. */
const uint8_t *mltl_report_row(mltl_monitor *monitor, const mltl_listener *listener, const uint8_t *report,
                               const uint8_t *reports_end, uint64_t end);

#endif
