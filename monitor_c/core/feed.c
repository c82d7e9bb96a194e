/* Takes in a block of rows: evaluates the signals, then sweeps the streams and reports what they decide. */
#include "operators.h"
#include "signals.h"

typedef struct feeding {
    mltl_sweep sweep;
    mltl_monitor *monitor;
    mltl_batch_fn sink;
    void *context;
    const uint8_t *operands; /* the bytecode's table */
    const uint8_t *reports_end;
    uint32_t rows; /* in the block; a single row may span many steps */
} feeding;

/* A bool register's new steps, from the monitor's step count up to the sweep's. */
MLTL_INLINE void read_register(feeding *feed, uint32_t operand, mltl_batch *batch) {
    const mltl_word *column = mltl_register(feed->monitor, MLTL_BOOL, operand / 2u);
    const mltl_word flip = mltl_spread(operand % 2u != 0);
    batch->value = ((column[0] ^ flip) & 1u) != 0;
    batch->bits = NULL;
    if (!MLTL_ONE_ROW && feed->rows > 1u) {
        mltl_word *copy = feed->sweep.scratch[0];
        for (size_t i = 0, words = mltl_words_for(feed->rows); i < words; i++) copy[i] = column[i] ^ flip;
        batch->bits = copy;
    }
}

/* Requirements without temporal operators need no stream. Returns the first report that has one. */
static const uint8_t *report_registers(feeding *feed, const uint8_t *report) {
    mltl_batch batch;
    batch.first = feed->monitor->steps;
    batch.count = feed->sweep.steps - batch.first;
    for (; report < feed->reports_end && !mltl_field(report, MLTL_REPORT_SOURCE);
         report += MLTL_BYTES(MLTL_REPORT_FIELDS)) {
        if (!feed->sink || !batch.count) continue;
        batch.id = mltl_field(report, MLTL_REPORT_ID);
        read_register(feed, mltl_field(report, MLTL_REPORT_OPERAND), &batch);
        feed->sink(feed->context, &batch);
    }
    return report;
}

static void report_stream(feeding *feed, const uint8_t *report, uint64_t from) {
    const mltl_operand operand = mltl_operand_of(&feed->sweep, mltl_field(report, MLTL_REPORT_OPERAND));
    mltl_batch batch;
    batch.id = mltl_field(report, MLTL_REPORT_ID);
    batch.value = operand.stream->last != operand.negated;
    for (batch.first = from; batch.first < operand.stream->decided; batch.first += batch.count) {
        batch.count = operand.stream->decided - batch.first;
        batch.bits = NULL;
        if (!mltl_steady(&operand, batch.first)) {
            batch.count = mltl_at_most(operand.stream->stored - batch.first, feed->sweep.scratch_steps);
            mltl_read(&operand, batch.first, (uint32_t)batch.count, feed->sweep.scratch[0]);
            batch.bits = feed->sweep.scratch[0];
        }
        feed->sink(feed->context, &batch);
    }
}

/* An atom copies a bool register into a stream. The register does not outlast the block, so the atom takes all
 * of it at once. The backlog that the compiler gives always leaves room for that. */
MLTL_INLINE void load_atom(feeding *feed, mltl_stream *out, uint32_t operand) {
    mltl_batch block;
    if (out->decided == feed->sweep.steps) return;
    read_register(feed, operand, &block);
    if (!block.bits)
        mltl_append_run(&feed->sweep, out, block.value, feed->sweep.steps - out->decided);
    else if (mltl_room(&feed->sweep, out, feed->rows) == feed->rows)
        mltl_append(out, block.bits, feed->rows);
    else
        feed->sweep.blocked = true;
}

MLTL_INLINE void run_operator(feeding *feed, const uint8_t *record, mltl_stream *out) {
    mltl_sweep *sweep = &feed->sweep;
    const enum mltl_stream_op op = (enum mltl_stream_op)mltl_field(record, MLTL_STREAM_OPCODE);
    const uint32_t a = mltl_field(record, MLTL_STREAM_A), b = mltl_field(record, MLTL_STREAM_B);
    mltl_node node;
    node.out = out;
    if (op != MLTL_OP_ATOM) {
        node.lower = mltl_field(record, MLTL_STREAM_LOWER);
        node.upper = mltl_field(record, MLTL_STREAM_UPPER);
        if (op != MLTL_OP_COUNT) {
            node.p = mltl_operand_of(sweep, a);
            node.q = mltl_operand_of(sweep, b);
            MLTL_ASSERT(node.p.stream < out && node.q.stream < out && node.lower <= node.upper);
        }
    }
    /* No default: -Wswitch then names an opcode that is not handled. */
    switch (op) {
    case MLTL_OP_ATOM: load_atom(feed, out, a); break;
    case MLTL_OP_AND: mltl_and(sweep, &node); break;
    case MLTL_OP_XOR: mltl_xor(sweep, &node); break;
    case MLTL_OP_COUNT: mltl_count(sweep, &node, feed->operands + MLTL_BYTES(a), b); break;
    case MLTL_OP_FINALLY: mltl_finally(sweep, &node); break;
    case MLTL_OP_UNTIL: mltl_until(sweep, &node); break;
    case MLTL_OP_ONCE: mltl_once(sweep, &node); break;
    case MLTL_OP_SINCE: mltl_since(sweep, &node); break;
    case MLTL_STREAM_OPS: MLTL_ASSERT(false); break; /* the loader refuses it */
    }
}

/* Visits each stream once, operands first. True if any decided a step. */
MLTL_INLINE bool sweep_streams(feeding *feed, const uint8_t *record, const uint8_t *report) {
    const uint32_t count = mltl_field(feed->monitor->code, MLTL_STREAMS);
    mltl_stream *stream = feed->sweep.streams;
    bool progressed = false;
    for (uint32_t source = 1; source <= count; source++, stream++, record += MLTL_BYTES(MLTL_STREAM_FIELDS)) {
        const uint64_t before = stream->decided;
        run_operator(feed, record, stream);
        MLTL_ASSERT(before <= stream->decided && stream->decided <= feed->sweep.steps);
        MLTL_ASSERT(stream->stored <= stream->decided);
        progressed |= stream->decided != before;
        for (; report < feed->reports_end && mltl_field(report, MLTL_REPORT_SOURCE) == source;
             report += MLTL_BYTES(MLTL_REPORT_FIELDS))
            if (feed->sink) report_stream(feed, report, before);
        stream->needed = stream->decided; /* its readers, who come later, lower this */
    }
    return progressed;
}

/* `rows` is 0 to finish the trace. */
static mltl_status feed_steps(mltl_monitor *monitor, uint32_t rows, uint64_t steps, mltl_batch_fn sink,
                              void *context) {
    if (monitor->halt != MLTL_OK) return (mltl_status)monitor->halt;
    if (steps > MLTL_MAX_STEPS - monitor->steps) return MLTL_BAD_ARGUMENT;
    const uint32_t scratch_bytes = monitor->register_bytes[MLTL_BOOL];
    const uint8_t *code = monitor->code, *instructions = mltl_record(code, MLTL_INSTRUCTIONS, 0);
    const uint8_t *streams = mltl_next_table(code, MLTL_INSTRUCTIONS, instructions, MLTL_INSTRUCTION_FIELDS);
    feeding feed;
    feed.operands = mltl_next_table(code, MLTL_STREAMS, streams, MLTL_STREAM_FIELDS);
    const uint8_t *reports = mltl_next_table(code, MLTL_OPERANDS, feed.operands, 1);
    feed.monitor = monitor;
    feed.sink = sink;
    feed.context = context;
    feed.reports_end = mltl_next_table(code, MLTL_REPORTS, reports, MLTL_REPORT_FIELDS);
    feed.rows = rows;
    feed.sweep.steps = monitor->steps + steps;
    feed.sweep.streams = mltl_streams(monitor);
    feed.sweep.scratch[0] = mltl_arena_at(monitor, monitor->scratch_at);
    feed.sweep.scratch[1] = mltl_arena_at(monitor, monitor->scratch_at + scratch_bytes);
    feed.sweep.scratch_steps = scratch_bytes * 8u;
    feed.sweep.finishing = rows == 0;

    if (rows) mltl_evaluate_signals(monitor, instructions, rows, (uint32_t)(feed.sweep.steps - rows));
    reports = report_registers(&feed, reports);
    /* A sweep that decides nothing may still free room, as readers move their holds on. After two such sweeps
     * in a row, a ring that is full will stay full. */
    uint32_t idle_sweeps = 0;
    do {
        feed.sweep.blocked = false;
        idle_sweeps = sweep_streams(&feed, streams, reports) ? 0 : idle_sweeps + 1u;
    } while (feed.sweep.blocked && idle_sweeps < 2u);

    monitor->steps = feed.sweep.steps;
    if (feed.sweep.blocked) monitor->halt = MLTL_STALLED;
    else if (!rows) monitor->halt = MLTL_FINISHED;
    return feed.sweep.blocked ? MLTL_STALLED : MLTL_OK;
}

mltl_status mltl_feed(mltl_monitor *monitor, uint32_t rows, mltl_batch_fn sink, void *context) {
    if (rows > monitor->block_rows) return MLTL_BAD_ARGUMENT;
    return rows ? feed_steps(monitor, rows, rows, sink, context) : (mltl_status)monitor->halt;
}

mltl_status mltl_feed_span(mltl_monitor *monitor, uint64_t steps, mltl_batch_fn sink, void *context) {
    return steps ? feed_steps(monitor, 1, steps, sink, context) : MLTL_BAD_ARGUMENT;
}

mltl_status mltl_feed_end(mltl_monitor *monitor, mltl_batch_fn sink, void *context) {
    return feed_steps(monitor, 0, 0, sink, context);
}
