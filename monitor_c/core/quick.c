/* The quick path, for a row that is one step.
 *
 * The new value of a prompt stream is simply its `last`. An operator over prompt operands has one new bit of each to
 * take in, and at most one run to give out. That needs no search, no scratch buffer and no second sweep.
 *
 * Each function leaves a stream as the operator's own file would, so single steps, blocks and spans mix freely. */
#include "feed.h"
#include "operators.h"
#include "signals.h"
#include "ways.h"

/* A stream, and where its record and its operands are. */
typedef struct site {
    mltl_monitor *monitor;
    const uint8_t *record;
    mltl_stream *out;
    uint64_t step; /* the new one */
} site;

MLTL_INLINE mltl_operand operand_at(site at, uint32_t field) {
    return mltl_operand_in(mltl_streams(at.monitor), mltl_field(at.record, field));
}

MLTL_INLINE uint32_t lower_at(site at) { return mltl_field(at.record, MLTL_STREAM_LOWER); }

MLTL_INLINE uint64_t upper_at(site at) { return mltl_upper(at.record, at.out); }

/* The new value of a prompt operand, as 0 or 1. Numbers, unlike bools, combine without a branch, which a processor
 * could not predict on a noisy signal. */
MLTL_INLINE uint32_t newest(site at, uint32_t field) {
    const mltl_stream *stream = operand_at(at, field).stream;
    MLTL_ASSERT(stream->decided == at.step + 1u);
    return (stream->last ^ mltl_field(at.record, field)) & 1u;
}

/* Takes in `step` of p and q, for O or S, and says whether a witness covers it. O's p is always 1. */
MLTL_INLINE uint32_t take_witness(site at, uint64_t step, uint64_t width, uint32_t p, uint32_t q) {
    mltl_witness_state *state = &at.out->state.witness;
    MLTL_ASSERT(state->unread == step);
    /* A false p drops the old reach. A true q brings a new one, which never ends before the old. */
    const uint64_t reach_end = mltl_max(state->reach_end & (0u - (uint64_t)p), (step + 1u + width) & (0u - (uint64_t)q));
    state->unread = step + 1u;
    state->reach_end = reach_end;
    return step < reach_end;
}

/* An earlier value of a prompt operand, which is then held at the step after it. */
MLTL_INLINE uint32_t read_back(site at, uint32_t field, uint64_t step) {
    const mltl_operand operand = operand_at(at, field);
    mltl_hold(&operand, step + 1u);
    return mltl_value(&operand, step);
}

/* O and S with a lower bound, which read their operands that many steps back. */
MLTL_INLINE uint32_t look_back(site at, bool has_p) {
    const uint32_t lower = lower_at(at);
    if (at.step < lower) {
        if (has_p) operand_at(at, MLTL_STREAM_A).stream->needed = 0;
        operand_at(at, MLTL_STREAM_B).stream->needed = 0;
        return 0;
    }
    const uint64_t step = at.step - lower;
    const uint32_t p = has_p ? read_back(at, MLTL_STREAM_A, step) : 1u, q = read_back(at, MLTL_STREAM_B, step);
    return take_witness(at, step, upper_at(at) - lower, p, q);
}

/* Decides all the open steps before `end`. If no reader holds an earlier one, the closing run just takes the new
 * value. This and the functions below return false if the ring is full, or if they leave the stream to
 * the general path. */
MLTL_INLINE_FOR_SPEED bool give_run(mltl_stream *out, bool value, uint64_t end) {
    if (out->needed != out->decided && out->last != value) return mltl_extend(out, value, end);
    out->last = value;
    out->decided = end;
    return true;
}

/* F and U. A step that `ends` the wait gives `value` to every open verdict whose window has begun. Otherwise
 * only the oldest one can be decided, by running out of window. */
MLTL_INLINE bool go_on_waiting(site at, bool ends, bool value) {
    const uint64_t waited = at.step - at.out->decided;
    if (ends) return waited < lower_at(at) || give_run(at.out, value, at.step + 1u - lower_at(at));
    return waited != upper_at(at) || give_run(at.out, false, at.out->decided + 1u);
}

MLTL_INLINE bool step_finally(site at) {
    mltl_witness_state *state = &at.out->state.witness;
    const bool q = newest(at, MLTL_STREAM_B);
    state->unread = at.step + 1u;
    if (q) state->reach_end = state->unread + (upper_at(at) - lower_at(at));
    return go_on_waiting(at, q, true);
}

MLTL_INLINE bool step_until(site at) {
    const bool q = newest(at, MLTL_STREAM_B), ends = q || !newest(at, MLTL_STREAM_A);
    if (!ends) at.out->state.until.waiting_at = at.step + 1u;
    return go_on_waiting(at, ends, q);
}

/* An `and` whose operands may lag is still quick while it keeps up. */
MLTL_INLINE bool step_lagging_and(site at) {
    const mltl_operand p = operand_at(at, MLTL_STREAM_A), q = operand_at(at, MLTL_STREAM_B);
    if (at.out->decided != at.step) return false;
    const bool p_known = p.stream->decided > at.step, q_known = q.stream->decided > at.step;
    const bool one_false = (p_known && p.stream->last == p.negated) || (q_known && q.stream->last == q.negated);
    return (one_false || (p_known && q_known)) && give_run(at.out, !one_false, at.step + 1u);
}

/* The four commonest ways, which a chain of tests tells apart sooner than a jump table does. */
MLTL_INLINE uint32_t common_value(site at) {
    if (at.out->way == MLTL_WAY_ATOM) return mltl_first_row(at.monitor, mltl_field(at.record, MLTL_STREAM_A));
    const uint32_t q = newest(at, MLTL_STREAM_B);
    if (at.out->way == MLTL_WAY_ONCE) return take_witness(at, at.step, upper_at(at), 1, q);
    const uint32_t p = newest(at, MLTL_STREAM_A);
    MLTL_ASSERT(at.out->way == MLTL_WAY_AND || at.out->way == MLTL_WAY_SINCE);
    return at.out->way == MLTL_WAY_AND ? p & q : take_witness(at, at.step, upper_at(at), p, q);
}

/* Steps the stream at `*at`. Those that only need their new value run like plain instructions, so it may move on
 * over several; it stops at one that has a duty or a rarer way. `*before` is what that one had decided. */
MLTL_INLINE bool step_streams(site *at, uint64_t *before) {
    *before = at->step;
    for (; at->out->way <= MLTL_WAY_SINCE; at->record += MLTL_STREAM_BYTES, at->out++) {
        const bool value = common_value(*at) != 0;
        if (at->out->duties) return give_run(at->out, value, at->step + 1u);
        MLTL_ASSERT(at->out->needed == at->step && at->out->decided == at->step);
        at->out->last = value;
        at->out->decided = at->out->needed = at->step + 1u;
    }
    *before = at->out->decided;
    MLTL_ASSERT(at->out->needed <= *before && *before <= at->step);
    bool value = false;
    /* No default: -Wswitch then names a way that is not handled. */
    switch ((mltl_way)at->out->way) {
    case MLTL_WAY_ATOM: case MLTL_WAY_AND: case MLTL_WAY_ONCE: case MLTL_WAY_SINCE: break; /* taken above */
    case MLTL_WAY_XOR: value = newest(*at, MLTL_STREAM_A) != newest(*at, MLTL_STREAM_B); break;
    case MLTL_WAY_ONCE_BACK:
    case MLTL_WAY_SINCE_BACK: value = look_back(*at, at->out->way == MLTL_WAY_SINCE_BACK) != 0; break;
    case MLTL_WAY_FINALLY: return step_finally(*at);
    case MLTL_WAY_UNTIL: return step_until(*at);
    case MLTL_WAY_LAGGING_AND: return step_lagging_and(*at);
    case MLTL_WAY_GENERAL: return false;
    }
    return give_run(at->out, value, at->step + 1u);
}

mltl_status mltl_take_step(mltl_monitor *monitor, const mltl_listener *listener) {
    if (monitor->halt != MLTL_OK) return (mltl_status)monitor->halt;
    if (monitor->steps == MLTL_MAX_STEPS) return MLTL_BAD_ARGUMENT;
    const mltl_tables tables = mltl_tables_of(monitor);
    if (tables.instructions != tables.streams) mltl_evaluate_signals(monitor, tables.instructions, 1, (uint32_t)monitor->steps);

    site at = {monitor, tables.streams, mltl_streams(monitor), monitor->steps};
    const uint8_t *report = tables.reports;
    if (report < tables.end && !mltl_field(report, MLTL_REPORT_SOURCE))
        report = mltl_report_row(monitor, listener, report, tables.end, at.step + 1u);
    mltl_feeding general; /* set up only if some stream needs it */
    general.monitor = NULL;
    for (; at.record < tables.operands; at.record += MLTL_STREAM_BYTES, at.out++) {
        uint64_t before;
        if (!step_streams(&at, &before)) {
            /* With prompt operands, it can only have found its ring full. Their new bits will not last, and the
             * compiler's backlogs always leave room for one more run. */
            if (at.out->way < MLTL_WAY_LAGGING_AND) return (mltl_status)(monitor->halt = MLTL_STALLED);
            if (!general.monitor) mltl_start_feeding(&general, monitor, 1, 1, listener);
            report = mltl_visit(&general, at.record, at.out, report);
            continue;
        }
        at.out->needed = at.out->decided;
        if (!(at.out->duties & MLTL_REPORTED)) continue;
        do {
            const bool value = at.out->last != (mltl_field(report, MLTL_REPORT_OPERAND) % 2u != 0);
            if (at.out->decided != before) mltl_tell_run(listener, report, before, at.out->decided, value);
            report += MLTL_REPORT_BYTES;
        } while (report < tables.end && mltl_is_report_on(monitor, report, at.out));
    }
    if (general.monitor) return mltl_end_feeding(&general);
    monitor->steps = at.step + 1u;
    return MLTL_OK;
}
