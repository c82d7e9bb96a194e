/* F, O and S. All three ask of an operand step k whether q was true at most upper - lower steps before,
 * and for S whether p has held since. O and S report that answer at step k + lower, F at step k - upper.
 *
 * `cursor` is the next step of q to take in; `horizon` is the first step that the latest true q no longer
 * covers. Steps below the horizon are true before q gets there, so verdicts may run ahead of the cursor. */
#include "operators.h"

/* Each set bit also sets the `width` bits above it. */
MLTL_INLINE mltl_word smear_up(mltl_word word, uint32_t width) {
    uint32_t covered = 1;
    if (width >= MLTL_WORD - 1u) return word | ((mltl_word)0 - word);
    for (; covered * 2u <= width; covered *= 2u) word |= word << covered;
    return word | word << (width + 1u - covered);
}

/* Answers the steps up to bit `last` of a word. `*covered` counts the steps from the word's start that an
 * earlier true q covers, and is moved on to the step after `last`. */
MLTL_INLINE mltl_word answer_word(mltl_word p, mltl_word q, uint32_t last, uint32_t width, uint64_t *covered) {
    const uint64_t before = *covered;
    q &= mltl_through(last);
    /* An addition's carry is born at each q and travels through p. */
    const mltl_word carries = ((p | q) + q + (before != 0)) ^ (p | q) ^ q;
    const mltl_word inherited = before >= MLTL_WORD ? MLTL_ONES : mltl_below((uint32_t)before);
    const mltl_word answer = (q | (p & carries)) & (inherited | smear_up(q, width));
    const uint64_t end = q ? (uint64_t)mltl_highest(q) + width + 1u : before;
    *covered = answer >> last & 1u ? end - (last + 1u) : 0;
    return answer;
}

static bool answer_words(mltl_sweep *sweep, const mltl_node *node, uint64_t step, uint64_t known, bool has_p) {
    mltl_stream *out = node->out;
    mltl_word *p = sweep->scratch[0], *q = sweep->scratch[1];
    const uint32_t count = mltl_room(sweep, out, known), width = node->upper - node->lower;
    if (!count) return false;
    const uint32_t final = (count - 1u) / MLTL_WORD;
    uint64_t covered = out->horizon > step ? out->horizon - step : 0;
    mltl_read(&node->q, step, count, q);
    if (has_p) mltl_read(&node->p, step, count, p);
    for (uint32_t i = 0; i <= final; i++) {
        uint32_t last = i < final ? MLTL_WORD - 1u : (count - 1u) % MLTL_WORD;
        q[i] = answer_word(has_p ? p[i] : MLTL_ONES, q[i], last, width, &covered);
    }
    mltl_append(out, q, count);
    out->cursor = step + count;
    out->horizon = out->cursor + covered;
    return true;
}

/* Takes in q up to `step`. The verdicts there are out already, so all that matters is its last true. */
MLTL_INLINE void catch_up(const mltl_node *node, uint64_t step) {
    mltl_stream *out = node->out;
    uint64_t end = mltl_min(step, node->q.stream->decided);
    if (out->cursor >= end) return;
    uint64_t true_end = mltl_last_true_end(&node->q, out->cursor, end);
    if (true_end) out->horizon = true_end + (node->upper - node->lower);
    out->cursor = end;
}

/* Decides the verdict that depends on operand step `step`, and any that come with it. */
MLTL_INLINE bool advance(mltl_sweep *sweep, const mltl_node *node, uint64_t step, bool has_p) {
    mltl_stream *out = node->out;
    const uint64_t wanted = sweep->steps - out->decided;
    const uint64_t q_known = mltl_min(mltl_available(&node->q, step), wanted);
    const uint64_t p_known = has_p ? mltl_available(&node->p, step) : wanted;
    if (q_known && p_known && !(mltl_steady(&node->q, step) && (!has_p || mltl_steady(&node->p, step))))
        return answer_words(sweep, node, step, mltl_min(p_known, q_known), has_p);
    if (q_known && mltl_value(&node->q, step))
        return mltl_append_run(sweep, out, true, mltl_run_length(&node->q, step, q_known, true));
    if (step < out->horizon) {
        uint64_t trues = mltl_min(out->horizon - step, p_known);
        if (has_p && trues) trues = mltl_run_length(&node->p, step, trues, true);
        if (trues) return mltl_append_run(sweep, out, true, trues);
        if (!p_known || !q_known) return false;
        out->horizon = 0; /* p broke */
    }
    if (q_known) return mltl_append_run(sweep, out, false, mltl_run_length(&node->q, step, q_known, false));
    /* Only F looks past the end of a finished trace, where it finds no witness. */
    return sweep->finishing && out->cursor >= sweep->steps && mltl_append_run(sweep, out, false, wanted);
}

void mltl_window(mltl_sweep *sweep, const mltl_node *node, mltl_window_kind kind) {
    mltl_stream *out = node->out;
    const bool future = kind == MLTL_WINDOW_FINALLY, has_p = kind == MLTL_WINDOW_SINCE;
    uint64_t step = 0;
    /* A past window is empty at first. */
    if (!future && out->decided < node->lower) out->decided = mltl_min(node->lower, sweep->steps);
    if (future || out->decided >= node->lower) {
        do {
            step = future ? out->decided + node->upper : out->decided - node->lower;
            catch_up(node, step);
        } while (out->decided < sweep->steps && advance(sweep, node, step, has_p));
    }
    if (sweep->finishing && out->decided == sweep->steps) return;
    mltl_hold(&node->q, out->cursor);
    if (has_p) mltl_hold(&node->p, step);
}
