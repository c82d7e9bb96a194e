/* The quick path, for a row that is one step.
 *
 * A prompt stream has no future operator or count below it, so it decides each step on that step's own row, and its new
 * value is simply its `last`. An operator over prompt operands then has one new bit of each to take in, and at
 * most one run to give out. That needs no search, no scratch buffer and no second sweep.
 *
 * Each function leaves a stream as the operator's own file would, so single steps, blocks and spans mix freely. */
#ifndef MLTL_QUICK_H
#define MLTL_QUICK_H

#include "arena.h"
#include "operators.h"

/* The way in which a stream takes one step. The loader chooses it. */
typedef enum mltl_way {
    /* These are prompt themselves. */
    MLTL_WAY_ATOM,
    MLTL_WAY_AND,
    MLTL_WAY_XOR,
    MLTL_WAY_ONCE,       /* with a lower bound of 0, like the next */
    MLTL_WAY_SINCE,
    MLTL_WAY_ONCE_BACK,  /* with a lower bound above 0, like the next */
    MLTL_WAY_SINCE_BACK,
    /* These may lag. */
    MLTL_WAY_FINALLY,
    MLTL_WAY_UNTIL,
    MLTL_WAY_LAGGING_AND,
    MLTL_WAY_GENERAL
} mltl_way;

#define MLTL_LAST_PROMPT_WAY MLTL_WAY_SINCE_BACK

/* Sets `way`, `reported` and `unbounded` in each stream of a monitor that has just been laid out. */
void mltl_choose_ways(const uint8_t *code, mltl_stream *streams);

/* The first row of a bool register. */
MLTL_INLINE bool mltl_first_row(mltl_monitor *monitor, uint32_t operand) {
    return ((*(const mltl_word *)mltl_register(monitor, MLTL_BOOL, operand / 2u) ^ operand) & 1u) != 0;
}

/* A stream's record, and where the stream lives. */
typedef struct mltl_site {
    mltl_sweep *sweep;
    mltl_monitor *monitor;
    const uint8_t *record;
    mltl_stream *out;
    uint64_t step; /* the new one */
} mltl_site;

MLTL_INLINE mltl_operand mltl_site_operand(mltl_site at, uint32_t field) {
    return mltl_operand_in(mltl_streams(at.monitor), mltl_field(at.record, field));
}

/* The new value of a prompt operand. */
MLTL_INLINE bool mltl_newest(mltl_site at, uint32_t field) {
    const mltl_operand operand = mltl_site_operand(at, field);
    MLTL_ASSERT(operand.stream->decided == at.step + 1u);
    return operand.stream->last != operand.negated;
}

MLTL_INLINE uint32_t mltl_site_lower(mltl_site at) { return mltl_field(at.record, MLTL_STREAM_LOWER); }

MLTL_INLINE uint64_t mltl_site_upper(mltl_site at) { return mltl_upper(at.record, at.out); }

/* Decides all the open steps before `end`. If no reader holds an earlier one, the closing run just takes the new
 * value. False if the ring is full. */
MLTL_INLINE bool mltl_give_run(mltl_site at, bool value, uint64_t end) {
    if (at.out->needed != at.out->decided && at.out->last != value)
        return mltl_append_run(at.sweep, at.out, value, end - at.out->decided);
    at.out->last = value;
    at.out->decided = end;
    return true;
}

/* The same for the new step of a prompt stream. Its readers cannot wait for it, so a full ring stalls the monitor;
 * the compiler's backlogs rule that out. */
MLTL_INLINE bool mltl_give_step(mltl_site at, bool value) {
    MLTL_ASSERT(at.out->decided == at.step);
    if (at.out->needed != at.step) return mltl_append_step(at.sweep, at.out, value);
    at.out->last = value;
    at.out->decided = at.step + 1u;
    return true;
}

/* Takes in step `step` of p and q, for O or S, and says whether a witness covers it. O's p is always true. */
MLTL_INLINE bool mltl_take_witness(mltl_site at, uint64_t step, bool p, bool q) {
    mltl_witness_state *state = &at.out->state.witness;
    const uint64_t renewed = step + 1u + (mltl_site_upper(at) - mltl_site_lower(at));
    MLTL_ASSERT(state->unread == step);
    /* Masks, not branches: a processor cannot predict a noisy signal. A new reach never ends before the old. */
    state->reach_end = mltl_max(state->reach_end & (0u - (uint64_t)p), renewed & (0u - (uint64_t)q));
    state->unread = step + 1u;
    return step < state->reach_end;
}

/* O and S with a lower bound, which read their operands that many steps back. */
MLTL_INLINE bool mltl_look_back(mltl_site at, bool has_p) {
    const mltl_operand p = mltl_site_operand(at, MLTL_STREAM_A), q = mltl_site_operand(at, MLTL_STREAM_B);
    const uint32_t lower = mltl_site_lower(at);
    bool value = false;
    if (at.step >= lower) {
        const uint64_t step = at.step - lower;
        value = mltl_take_witness(at, step, !has_p || mltl_value(&p, step), mltl_value(&q, step));
    }
    if (has_p) mltl_hold(&p, at.out->state.witness.unread);
    mltl_hold(&q, at.out->state.witness.unread);
    return value;
}

/* F and U. A step that `ends` the wait gives `value` to every open verdict whose window has begun. Otherwise
 * only the oldest one can be decided, by running out of window. */
MLTL_INLINE bool mltl_quick_wait(mltl_site at, bool ends, bool value) {
    const uint64_t waited = at.step - at.out->decided;
    if (ends) return waited < mltl_site_lower(at) || mltl_give_run(at, value, at.step + 1u - mltl_site_lower(at));
    return waited != mltl_site_upper(at) || mltl_give_run(at, false, at.out->decided + 1u);
}

MLTL_INLINE bool mltl_quick_finally(mltl_site at) {
    mltl_witness_state *state = &at.out->state.witness;
    const bool q = mltl_newest(at, MLTL_STREAM_B);
    state->unread = at.step + 1u;
    if (q) state->reach_end = state->unread + (mltl_site_upper(at) - mltl_site_lower(at));
    return mltl_quick_wait(at, q, true);
}

MLTL_INLINE bool mltl_quick_until(mltl_site at) {
    const bool q = mltl_newest(at, MLTL_STREAM_B), ends = q || !mltl_newest(at, MLTL_STREAM_A);
    if (!ends) at.out->state.until.waiting_at = at.step + 1u;
    return mltl_quick_wait(at, ends, q);
}

/* An `and` whose operands may lag is still quick while it keeps up. False if it has fallen behind. */
MLTL_INLINE bool mltl_quick_lagging_and(mltl_site at) {
    const mltl_operand p = mltl_site_operand(at, MLTL_STREAM_A), q = mltl_site_operand(at, MLTL_STREAM_B);
    if (at.out->decided != at.step) return false;
    const bool p_known = p.stream->decided > at.step, q_known = q.stream->decided > at.step;
    const bool one_false = (p_known && p.stream->last == p.negated) || (q_known && q.stream->last == q.negated);
    return (one_false || (p_known && q_known)) && mltl_give_run(at, !one_false, at.step + 1u);
}

/* Takes the step, or returns false and leaves it to the general path. */
MLTL_INLINE bool mltl_quick_step(mltl_site at) {
    bool value = false;
    /* No default: -Wswitch then names a way that is not handled. */
    switch ((mltl_way)at.out->way) {
    case MLTL_WAY_ATOM: value = mltl_first_row(at.monitor, mltl_field(at.record, MLTL_STREAM_A)); break;
    case MLTL_WAY_AND: value = mltl_newest(at, MLTL_STREAM_A) + mltl_newest(at, MLTL_STREAM_B) == 2; break; /* no branch */
    case MLTL_WAY_XOR: value = mltl_newest(at, MLTL_STREAM_A) != mltl_newest(at, MLTL_STREAM_B); break;
    case MLTL_WAY_ONCE: value = mltl_take_witness(at, at.step, true, mltl_newest(at, MLTL_STREAM_B)); break;
    case MLTL_WAY_SINCE:
        value = mltl_take_witness(at, at.step, mltl_newest(at, MLTL_STREAM_A), mltl_newest(at, MLTL_STREAM_B));
        break;
    case MLTL_WAY_ONCE_BACK:
    case MLTL_WAY_SINCE_BACK: value = mltl_look_back(at, at.out->way == MLTL_WAY_SINCE_BACK); break;
    case MLTL_WAY_FINALLY: return mltl_quick_finally(at);
    case MLTL_WAY_UNTIL: return mltl_quick_until(at);
    case MLTL_WAY_LAGGING_AND: return mltl_quick_lagging_and(at);
    case MLTL_WAY_GENERAL: return false;
    }
    return mltl_give_step(at, value);
}

#endif
