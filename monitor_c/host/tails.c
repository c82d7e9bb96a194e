/* A three-valued stream is judged as two plain ones: a gloomy one, in which every open step counts as false, and
 * a hopeful one, in which it counts as true. Where the two agree, the value is certain.
 * Steps are handled a stretch at a time, so neither a wide window nor a long `@T` row costs time. */
#include "tails.h"

#include <stdlib.h>

#include "../core/arena.h"
#include "detail/queue.h"

/* The true steps of one stream from its first undecided step on, as edges. */
typedef struct outlooks {
    mltl_list gloomy, hopeful;
    uint32_t last_reader; /* the index of the last stream that has this one as an operand, or 0 */
} outlooks;

typedef struct judging {
    const uint8_t *code;
    mltl_stream *streams;
    const mltl_queues *queues; /* NULL if the monitor has no host, and so no queue either */
    outlooks *judged; /* for each stream */
    uint64_t steps;
    bool out_of_memory;
} judging;

/* Reads an operand forwards: its decided steps from the monitor's ring, and the others from `edges`. */
typedef struct reader {
    mltl_operand operand;
    const mltl_list *edges;
    size_t passed; /* edges */
    uint64_t end;  /* `value` lasts up to here */
    bool value;
} reader;

static uint64_t later(uint64_t one, uint64_t other) { return one > other ? one : other; }

static uint64_t steps_before(uint64_t step, uint64_t distance) { return step > distance ? step - distance : 0; }

static reader read_operand(const judging *judge, uint32_t encoded, bool hopeful) {
    const outlooks *judged = judge->judged + encoded / 2u;
    reader in = {{judge->streams + encoded / 2u, encoded % 2u != 0}, NULL, 0, 0, false};
    /* The best case of `!p` is the worst case of `p`. */
    in.edges = hopeful != in.operand.negated ? &judged->hopeful : &judged->gloomy;
    return in;
}

/* Stands in for the steps before `end`, which the ring may have dropped. */
static void assume(reader *in, bool value, uint64_t end) {
    in->value = value;
    in->end = end;
}

/* `step` is in the trace, and never goes back. */
static void move_to(const judging *judge, reader *in, uint64_t step) {
    if (step < in->end) return;
    const uint64_t known = mltl_available(&in->operand, step);
    if (known) {
        in->value = mltl_value(&in->operand, step);
        in->end = step + mltl_run_length(&in->operand, step, known, in->value);
        return;
    }
    while (in->passed < in->edges->count && in->edges->items[in->passed] <= step) in->passed++;
    in->value = (in->passed % 2u != 0) != in->operand.negated;
    in->end = in->passed < in->edges->count ? in->edges->items[in->passed] : judge->steps;
}

/* Adds the steps from `first` to before `end`. It may overlap the last stretch, but not start before it. */
static void add_stretch(judging *judge, mltl_list *edges, uint64_t first, uint64_t end) {
    end = mltl_min(end, judge->steps);
    if (first >= end) return;
    if (edges->count && first <= edges->items[edges->count - 1u]) {
        edges->items[edges->count - 1u] = later(end, edges->items[edges->count - 1u]);
    } else if (mltl_list_reserve(edges, 2)) {
        edges->items[edges->count++] = first;
        edges->items[edges->count++] = end;
    } else {
        judge->out_of_memory = true;
    }
}

/* Whether from `fewest` to `most` of the listed operands are true. That covers `and` and `xor` as well. */
static void judge_count(judging *judge, uint32_t index, const uint8_t *operands, uint32_t count, uint32_t fewest,
                        uint32_t most) {
    outlooks *out = judge->judged + index;
    reader *ins = malloc(2u * (size_t)count * sizeof *ins);
    if (!ins) {
        judge->out_of_memory = true;
        return;
    }
    for (uint32_t i = 0; i < 2u * count; i++) ins[i] = read_operand(judge, mltl_field(operands, i / 2u), i % 2u != 0);
    for (uint64_t step = judge->streams[index].decided, end; step < judge->steps; step = end) {
        uint32_t trues[2] = {0, 0}; /* at the least and at the most */
        end = judge->steps;
        for (uint32_t i = 0; i < 2u * count; i++) {
            move_to(judge, ins + i, step);
            trues[i % 2u] += ins[i].value;
            end = mltl_min(end, ins[i].end);
        }
        if (trues[0] >= fewest && trues[1] <= most) add_stretch(judge, &out->gloomy, step, end);
        if (trues[1] >= fewest && trues[0] <= most) add_stretch(judge, &out->hopeful, step, end);
    }
    free(ins);
}

/* A temporal operator, seen in one outlook. F and O have no p, which is as if it were always true. */
typedef struct window {
    const mltl_stream *stream;
    mltl_list *out;
    reader p, q;
    uint64_t lower, width;
    bool has_p, hopeful;
} window;

/* F and U. The first undecided step has met nothing but a true p and a false q among the steps that the rings
 * have dropped, or it would be decided. */
static void judge_future(judging *judge, window *of) {
    uint64_t step = of->stream->decided + of->lower;
    uint64_t unbroken = step; /* p is true from here up to `step` */
    assume(&of->p, true, of->has_p ? of->p.operand.stream->needed : judge->steps);
    assume(&of->q, false, of->q.operand.stream->needed);
    for (uint64_t end; step < judge->steps; step = end) {
        move_to(judge, &of->p, step);
        move_to(judge, &of->q, step);
        end = mltl_min(of->p.end, of->q.end);
        if (of->q.value)
            add_stretch(judge, of->out, later(unbroken, steps_before(step, of->width)) - of->lower, end - of->lower);
        if (!of->p.value) unbroken = end;
    }
    /* The next row might bring a true q. */
    if (of->hopeful)
        add_stretch(judge, of->out, later(unbroken, steps_before(step, of->width)) - of->lower, judge->steps);
}

/* O and S. All that they remember of the steps which they have taken in is how far the last true q reaches. */
static void judge_past(judging *judge, window *of) {
    const uint64_t first = of->stream->decided - of->lower;
    uint64_t covered = of->stream->state.witness.reach_end;
    assume(&of->p, true, of->has_p ? first : judge->steps);
    for (uint64_t step = mltl_min(first, of->q.operand.stream->decided), end; step < judge->steps; step = end) {
        move_to(judge, &of->p, step);
        move_to(judge, &of->q, step);
        end = mltl_min(of->p.end, of->q.end);
        if (of->q.value) covered = end + of->width;
        else if (!of->p.value) covered = 0;
        add_stretch(judge, of->out, later(step, first) + of->lower, mltl_min(end, covered) + of->lower);
    }
}

static void judge_window(judging *judge, uint32_t index, const uint8_t *record,
                         void (*rule)(judging *, window *), bool has_p) {
    for (int hopeful = 0; hopeful < 2; hopeful++) {
        window of;
        of.stream = judge->streams + index;
        of.out = hopeful ? &judge->judged[index].hopeful : &judge->judged[index].gloomy;
        of.p = read_operand(judge, mltl_field(record, MLTL_STREAM_A), hopeful);
        of.q = read_operand(judge, mltl_field(record, MLTL_STREAM_B), hopeful);
        of.lower = mltl_field(record, MLTL_STREAM_LOWER);
        of.width = mltl_upper(record, of.stream) - of.lower;
        of.has_p = has_p;
        of.hopeful = hopeful;
        rule(judge, &of);
    }
}

/* A queue's open steps are those that it still keeps, which are decided, and then its operand's open ones. */
static void judge_queue(judging *judge, uint32_t index, uint32_t operand) {
    if (!judge->queues) return;
    const mltl_queue *queue = judge->queues->of + index;
    for (int hopeful = 0; hopeful < 2; hopeful++) {
        mltl_list *out = hopeful ? &judge->judged[index].hopeful : &judge->judged[index].gloomy;
        uint64_t step = judge->streams[index].decided, from = queue->passed, run;
        for (const mltl_piece *piece = queue->first; piece; piece = piece->next, from = 0) {
            for (bool value; from < piece->count; from += run, step += run) {
                run = mltl_piece_run(piece, from, &value);
                if (value) add_stretch(judge, out, step, step + run);
            }
        }
        for (reader in = read_operand(judge, operand, hopeful); step < judge->steps; step = in.end) {
            move_to(judge, &in, step);
            if (in.value) add_stretch(judge, out, step, in.end);
        }
    }
}

static void judge_stream(judging *judge, uint32_t index) {
    const uint8_t *record = mltl_record(judge->code, MLTL_STREAMS, index);
    const uint8_t *pair = record + MLTL_BYTES(MLTL_STREAM_A);
    switch ((enum mltl_stream_op)mltl_field(record, MLTL_STREAM_OPCODE)) {
    case MLTL_OP_AND: judge_count(judge, index, pair, 2, 2, 2); break;
    case MLTL_OP_XOR: judge_count(judge, index, pair, 2, 1, 1); break;
    case MLTL_OP_COUNT:
        judge_count(judge, index, mltl_record(judge->code, MLTL_OPERANDS, mltl_field(record, MLTL_STREAM_A)),
                    mltl_field(record, MLTL_STREAM_B), mltl_field(record, MLTL_STREAM_LOWER),
                    mltl_field(record, MLTL_STREAM_UPPER));
        break;
    case MLTL_OP_FINALLY: case MLTL_OP_UNBOUNDED_FINALLY: judge_window(judge, index, record, judge_future, false); break;
    case MLTL_OP_UNTIL: case MLTL_OP_UNBOUNDED_UNTIL: judge_window(judge, index, record, judge_future, true); break;
    case MLTL_OP_ONCE: case MLTL_OP_UNBOUNDED_ONCE: judge_window(judge, index, record, judge_past, false); break;
    case MLTL_OP_SINCE: case MLTL_OP_UNBOUNDED_SINCE: judge_window(judge, index, record, judge_past, true); break;
    case MLTL_OP_QUEUE: judge_queue(judge, index, mltl_field(record, MLTL_STREAM_B)); break;
    case MLTL_OP_ATOM: /* is never undecided */
    case MLTL_STREAM_OPS: break;
    }
}

static void list_certainly_true(judging *judge, uint32_t operand, mltl_list *edges) {
    reader in = read_operand(judge, operand, false);
    for (uint64_t step = in.operand.stream->decided; step < judge->steps; step = in.end) {
        move_to(judge, &in, step);
        if (in.value) add_stretch(judge, edges, step, in.end);
    }
}

/* A stream's encoded operands that are streams too, and in `*count` how many they are. */
static const uint8_t *operands_of(const judging *judge, uint32_t index, uint32_t *count) {
    const uint8_t *record = mltl_record(judge->code, MLTL_STREAMS, index);
    const uint32_t op = mltl_field(record, MLTL_STREAM_OPCODE);
    *count = op == MLTL_OP_ATOM ? 0u : op == MLTL_OP_COUNT ? mltl_field(record, MLTL_STREAM_B) : 2u;
    if (op == MLTL_OP_COUNT) return mltl_record(judge->code, MLTL_OPERANDS, mltl_field(record, MLTL_STREAM_A));
    return record + MLTL_BYTES(MLTL_STREAM_A);
}

/* After a wait with no bound the lists may be as long as the trace, so each goes as soon as it has served. */
static void release_after(outlooks *judged, uint32_t reader_index) {
    if (judged->last_reader > reader_index) return;
    free(judged->gloomy.items);
    free(judged->hopeful.items);
    judged->gloomy = judged->hopeful = (mltl_list){NULL, 0, 0};
}

static void judge_requirements(judging *judge, mltl_tails *tails) {
    const uint32_t streams = mltl_field(judge->code, MLTL_STREAMS);
    uint32_t count, reported = 0;
    for (uint32_t i = 0; i < streams; i++) {
        const uint8_t *operands = operands_of(judge, i, &count);
        while (count--) judge->judged[mltl_field(operands, count) / 2u].last_reader = i;
    }
    for (uint32_t i = 0; i < streams; i++) {
        const uint8_t *operands = operands_of(judge, i, &count);
        if (judge->streams[i].decided < judge->steps) judge_stream(judge, i);
        while (count--) release_after(judge->judged + mltl_field(operands, count) / 2u, i);
        /* Reports are sorted by source: 0 for a register, which is never undecided, and i + 1 for this stream. */
        for (; reported < tails->count; reported++) {
            const uint8_t *report = mltl_record(judge->code, MLTL_REPORTS, reported);
            const uint32_t source = mltl_field(report, MLTL_REPORT_SOURCE);
            const uint32_t operand = mltl_field(report, MLTL_REPORT_OPERAND);
            mltl_tail *tail = tails->of + mltl_field(report, MLTL_REPORT_ID);
            if (source > i + 1u) break;
            if (!source) continue;
            list_certainly_true(judge, operand, &tail->true_edges);
            list_certainly_true(judge, operand ^ 1u, &tail->false_edges);
        }
        release_after(judge->judged + i, i);
    }
}

mltl_tails *mltl_tails_new(mltl_monitor *monitor) {
    const uint32_t streams = mltl_field(monitor->code, MLTL_STREAMS), ids = mltl_requirement_count(monitor->code);
    judging judge = {monitor->code, mltl_streams(monitor), (const mltl_queues *)monitor->host, NULL, monitor->steps, false};
    mltl_tails *tails = calloc(1, sizeof *tails);
    if (!tails) return NULL;
    tails->of = calloc((size_t)ids + 1u, sizeof *tails->of);
    judge.judged = calloc((size_t)streams + 1u, sizeof *judge.judged);
    judge.out_of_memory = !tails->of || !judge.judged;
    if (!judge.out_of_memory) {
        tails->count = ids;
        judge_requirements(&judge, tails);
    }
    free(judge.judged);
    if (!judge.out_of_memory) return tails;
    mltl_tails_free(tails);
    return NULL;
}

void mltl_tails_free(mltl_tails *tails) {
    for (uint32_t id = 0; id < tails->count; id++) {
        free(tails->of[id].false_edges.items);
        free(tails->of[id].true_edges.items);
    }
    free(tails->of);
    free(tails);
}
