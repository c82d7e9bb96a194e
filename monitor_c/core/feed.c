/* Takes in a block of rows: evaluates the signals, then sweeps the streams and reports what they decide. */
#include "feed.h"

#include "quick.h"
#include "signals.h"

#define STREAM_RECORD MLTL_BYTES(MLTL_STREAM_FIELDS)
#define REPORT_RECORD MLTL_BYTES(MLTL_REPORT_FIELDS)

typedef struct feeding {
    mltl_sweep sweep;
    mltl_monitor *monitor;
    mltl_listener listener;
    const uint8_t *records;  /* the bytecode's table of streams, which ends where the next starts */
    const uint8_t *operands; /* its table of counted operands */
    const uint8_t *reports_end;
    uint32_t rows; /* in the block; a single row may span many steps */
} feeding;

static void tell_batch(const mltl_listener *listener, const mltl_batch *batch) {
    if (listener->report) mltl_report_runs(batch, listener->report, listener->context);
    else if (listener->sink) listener->sink(listener->context, batch);
}

/* The requirement of `report` has `value` from `first` to before `end`. */
MLTL_INLINE void tell_run(const mltl_listener *listener, const uint8_t *report, uint64_t first, uint64_t end,
                          bool value) {
    const uint32_t id = mltl_field(report, MLTL_REPORT_ID);
    if (listener->report) {
        listener->report(listener->context, id, end - 1u, value);
    } else if (listener->sink) {
        const mltl_batch batch = {first, end - first, NULL, id, value};
        listener->sink(listener->context, &batch);
    }
}

/* A bool register's rows as packed bits. */
static const mltl_word *register_bits(feeding *feed, uint32_t operand) {
    const mltl_word *column = mltl_register(feed->monitor, MLTL_BOOL, operand / 2u);
    mltl_word *negated = feed->sweep.scratch[0];
    if (operand % 2u == 0) return column;
    for (size_t i = 0, words = mltl_words_for(feed->rows); i < words; i++) negated[i] = ~column[i];
    return negated;
}

/* Requirements without temporal operators need no stream. Returns the first report that has one. */
MLTL_INLINE const uint8_t *report_registers(feeding *feed, const uint8_t *report) {
    const uint64_t first = feed->monitor->steps;
    const bool heard = feed->rows && (feed->listener.report || feed->listener.sink);
    for (; report < feed->reports_end && !mltl_field(report, MLTL_REPORT_SOURCE); report += REPORT_RECORD) {
        if (!heard) continue;
        const uint32_t operand = mltl_field(report, MLTL_REPORT_OPERAND);
        if (MLTL_ONE_ROW || feed->rows == 1u) {
            tell_run(&feed->listener, report, first, feed->sweep.steps, mltl_first_row(feed->monitor, operand));
        } else {
            const mltl_batch batch = {first, feed->rows, register_bits(feed, operand),
                                      mltl_field(report, MLTL_REPORT_ID), false};
            tell_batch(&feed->listener, &batch);
        }
    }
    return report;
}

MLTL_INLINE void report_stream(feeding *feed, const uint8_t *report, uint64_t from) {
    const mltl_operand operand = mltl_operand_of(&feed->sweep, mltl_field(report, MLTL_REPORT_OPERAND));
    mltl_batch batch;
    batch.id = mltl_field(report, MLTL_REPORT_ID);
    batch.value = operand.stream->last != operand.negated;
    for (batch.first = from; batch.first < operand.stream->decided; batch.first += batch.count) {
        batch.count = operand.stream->decided - batch.first;
        batch.bits = NULL;
        if (!mltl_steady(&operand, batch.first)) {
            batch.count = mltl_at_most(operand.stream->stored - batch.first, feed->sweep.scratch_steps);
            mltl_read(&feed->sweep, &operand, batch.first, (uint32_t)batch.count, feed->sweep.scratch[0]);
            batch.bits = feed->sweep.scratch[0];
        }
        tell_batch(&feed->listener, &batch);
    }
}

/* Whether `report` is one of those for `stream`. They lie together, in the order of the streams. */
MLTL_INLINE bool reports_on(const feeding *feed, const uint8_t *report, const mltl_stream *stream) {
    return report < feed->reports_end && feed->sweep.streams + mltl_field(report, MLTL_REPORT_OPERAND) / 2u == stream;
}

/* An atom copies a bool register into a stream. The register does not outlast the block, so the atom takes all
 * of it at once. The backlog that the compiler gives always leaves room for that. */
MLTL_INLINE void load_atom(feeding *feed, mltl_stream *out, uint32_t operand) {
    mltl_sweep *sweep = &feed->sweep;
    if (out->decided == sweep->steps) return;
    if (MLTL_ONE_ROW || feed->rows == 1u)
        mltl_append_run(sweep, out, mltl_first_row(feed->monitor, operand), sweep->steps - out->decided);
    else if (mltl_room(sweep, out, feed->rows) == feed->rows)
        mltl_append(sweep, out, register_bits(feed, operand), feed->rows);
    else
        sweep->blocked = true;
}

MLTL_INLINE void run_operator(feeding *feed, const uint8_t *record, mltl_stream *out) {
    mltl_sweep *sweep = &feed->sweep;
    const enum mltl_stream_op op = (enum mltl_stream_op)mltl_field(record, MLTL_STREAM_OPCODE);
    const uint32_t a = mltl_field(record, MLTL_STREAM_A), b = mltl_field(record, MLTL_STREAM_B);
    mltl_node node;
    node.out = out;
    node.lower = mltl_field(record, MLTL_STREAM_LOWER);
    node.upper = mltl_upper(record, out);
    if (op != MLTL_OP_ATOM && op != MLTL_OP_COUNT) {
        node.p = mltl_operand_of(sweep, a);
        node.q = mltl_operand_of(sweep, b);
        MLTL_ASSERT(node.p.stream < out && node.q.stream < out && node.lower <= node.upper);
    }
    /* No default: -Wswitch then names an opcode that is not handled. */
    switch (op) {
    case MLTL_OP_ATOM: load_atom(feed, out, a); break;
    case MLTL_OP_AND: mltl_and(sweep, &node); break;
    case MLTL_OP_XOR: mltl_xor(sweep, &node); break;
    case MLTL_OP_COUNT: mltl_count(sweep, &node, feed->operands + MLTL_BYTES(a), b); break;
    case MLTL_OP_FINALLY: case MLTL_OP_UNBOUNDED_FINALLY: mltl_finally(sweep, &node); break;
    case MLTL_OP_UNTIL: case MLTL_OP_UNBOUNDED_UNTIL: mltl_until(sweep, &node); break;
    case MLTL_OP_ONCE: case MLTL_OP_UNBOUNDED_ONCE: mltl_once(sweep, &node); break;
    case MLTL_OP_SINCE: case MLTL_OP_UNBOUNDED_SINCE: mltl_since(sweep, &node); break;
    case MLTL_OP_QUEUE:
        if (sweep->host && sweep->host->run_queue) sweep->host->run_queue(sweep, &node);
        else sweep->stalled = true;
        break;
    case MLTL_STREAM_OPS: MLTL_ASSERT(false); break; /* the loader refuses it */
    }
}

/* The general path for one stream: decides all it can, and reports that. Returns the next stream's first report. */
static const uint8_t *visit(feeding *feed, const uint8_t *record, mltl_stream *stream, const uint8_t *report) {
    const uint64_t before = stream->decided;
    run_operator(feed, record, stream);
    MLTL_ASSERT(before <= stream->decided && stream->decided <= feed->sweep.steps);
    MLTL_ASSERT(stream->stored <= stream->decided);
    for (; reports_on(feed, report, stream); report += REPORT_RECORD)
        if (feed->listener.report || feed->listener.sink) report_stream(feed, report, before);
    stream->needed = stream->decided; /* its readers, who come later, lower this */
    return report;
}

/* Visits each stream once, operands first. True if any decided a step. */
MLTL_INLINE bool sweep_streams(feeding *feed, const uint8_t *report) {
    mltl_stream *stream = feed->sweep.streams;
    bool progressed = false;
    for (const uint8_t *record = feed->records; record < feed->operands; record += STREAM_RECORD, stream++) {
        const uint64_t before = stream->decided;
        report = visit(feed, record, stream, report);
        progressed |= stream->decided != before;
    }
    return progressed;
}

/* The same for a row that is one step, on the quick path wherever a stream can take it. */
MLTL_INLINE void sweep_one_step(feeding *feed, const uint8_t *report) {
    mltl_monitor *monitor = feed->monitor;
    const uint8_t *const end = feed->operands;
    mltl_site at = {&feed->sweep, monitor, feed->records, mltl_streams(monitor), monitor->steps};
    for (; at.record < end; at.record += STREAM_RECORD, at.out++) {
        const uint64_t before = at.out->decided;
        MLTL_ASSERT(at.out->needed <= before && before <= at.step);
        if (!mltl_quick_step(at)) {
            if (feed->sweep.stalled) return;
            report = visit(feed, at.record, at.out, report);
            continue;
        }
        at.out->needed = at.out->decided;
        if (!at.out->reported) continue;
        do {
            const bool negated = mltl_field(report, MLTL_REPORT_OPERAND) % 2u != 0;
            if (at.out->decided != before) tell_run(&feed->listener, report, before, at.out->decided, at.out->last != negated);
            report += REPORT_RECORD;
        } while (reports_on(feed, report, at.out));
    }
}

MLTL_INLINE bool wants_room(const mltl_sweep *sweep) { return (sweep->blocked || sweep->queued) && !sweep->stalled; }

/* Sweeps until no ring is full. A sweep that decides nothing may still free room, as readers move their holds on.
 * After two such sweeps in a row, a ring that is full will stay full. */
static void settle(feeding *feed, const uint8_t *reports) {
    uint32_t idle_sweeps = 0;
    do {
        feed->sweep.blocked = feed->sweep.queued = false;
        idle_sweeps = sweep_streams(feed, reports) ? 0 : idle_sweeps + 1u;
    } while (wants_room(&feed->sweep) && idle_sweeps < 2u);
    feed->sweep.stalled |= feed->sweep.blocked;
}

mltl_status mltl_take_rows(mltl_monitor *monitor, uint32_t rows, uint64_t steps, const mltl_listener *listener) {
    if (monitor->halt != MLTL_OK) return (mltl_status)monitor->halt;
    if (steps > MLTL_MAX_STEPS - monitor->steps) return MLTL_BAD_ARGUMENT;
    if (MLTL_HAS_WINDOWS && steps != rows && !mltl_takes_spans(monitor->code)) return MLTL_NEEDS_SINGLE_STEPS;
    const uint32_t scratch_bytes = mltl_register_bytes(monitor, MLTL_BOOL);
    const uint8_t *code = monitor->code, *instructions = code + monitor->instructions_at;
    feeding feed;
    feed.records = mltl_next_table(code, MLTL_INSTRUCTIONS, instructions, MLTL_INSTRUCTION_FIELDS);
    feed.operands = mltl_next_table(code, MLTL_STREAMS, feed.records, MLTL_STREAM_FIELDS);
    const uint8_t *reports = mltl_next_table(code, MLTL_OPERANDS, feed.operands, 1);
    feed.reports_end = mltl_next_table(code, MLTL_REPORTS, reports, MLTL_REPORT_FIELDS);
    feed.monitor = monitor;
    feed.listener = *listener;
    feed.rows = rows;
    feed.sweep.steps = monitor->steps + steps;
    feed.sweep.streams = mltl_streams(monitor);
    feed.sweep.scratch[0] = mltl_arena_at(monitor, monitor->scratch_at);
    feed.sweep.scratch[1] = mltl_arena_at(monitor, monitor->scratch_at + scratch_bytes);
    feed.sweep.scratch_steps = scratch_bytes * 8u;
    feed.sweep.finishing = rows == 0;
    feed.sweep.blocked = feed.sweep.stalled = feed.sweep.queued = false;
    feed.sweep.host = monitor->host;

    if (rows && instructions != feed.records)
        mltl_evaluate_signals(monitor, instructions, rows, (uint32_t)(feed.sweep.steps - rows));
    reports = report_registers(&feed, reports);
    if (steps == 1u) sweep_one_step(&feed, reports);
    if (steps != 1u || wants_room(&feed.sweep)) settle(&feed, reports);

    monitor->steps = feed.sweep.steps;
    if (!feed.sweep.stalled) {
        if (!rows) monitor->halt = MLTL_FINISHED;
        return MLTL_OK;
    }
    monitor->halt = monitor->host && monitor->host->out_of_memory ? MLTL_OUT_OF_MEMORY : MLTL_STALLED;
    return (mltl_status)monitor->halt;
}

mltl_status mltl_feed(mltl_monitor *monitor, uint32_t rows, mltl_batch_fn sink, void *context) {
    const mltl_listener listener = {sink, NULL, context};
    if (rows > monitor->block_rows) return MLTL_BAD_ARGUMENT;
    return rows ? mltl_take_rows(monitor, rows, rows, &listener) : (mltl_status)monitor->halt;
}

mltl_status mltl_feed_span(mltl_monitor *monitor, uint64_t steps, mltl_batch_fn sink, void *context) {
    const mltl_listener listener = {sink, NULL, context};
    return steps ? mltl_take_rows(monitor, 1, steps, &listener) : MLTL_BAD_ARGUMENT;
}

mltl_status mltl_feed_end(mltl_monitor *monitor, mltl_batch_fn sink, void *context) {
    const mltl_listener listener = {sink, NULL, context};
    return mltl_take_rows(monitor, 0, 0, &listener);
}

void mltl_attach(mltl_monitor *monitor, mltl_host *host) { monitor->host = host; }
