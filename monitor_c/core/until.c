/* U. The verdict at step t walks the operands from t + lower, until q is true, p is false, or the window ends.
 *
 * The open verdicts all wait at `cursor`: from where their walks start up to there, p is true and q false.
 * When p lags, q is searched further for a window that is false throughout; it is false up to `horizon`. */
#include "operators.h"

/* Each set bit also sets the `width` bits below it. */
MLTL_INLINE mltl_word smear_down(mltl_word word, uint32_t width) {
    uint32_t covered = 1;
    if (width >= MLTL_WORD - 1u) return word ? mltl_through(mltl_highest(word)) : 0;
    for (; covered * 2u <= width; covered *= 2u) word |= word >> covered;
    return word | word >> (width + 1u - covered);
}

/* Unbounded U within a word. Carries only travel upwards, so this direction doubles its stride instead. */
MLTL_INLINE mltl_word reach_back(mltl_word p, mltl_word q) {
    for (uint32_t stride = 1; stride < MLTL_WORD; stride *= 2u) {
        q |= p & q >> stride;
        p &= p >> stride;
    }
    return q;
}

/* With no verdict open and a walk that ends at the cursor: decides up to the last step at which one ends. */
static bool decide_words(mltl_sweep *sweep, const mltl_node *node, uint64_t known) {
    mltl_word *p = sweep->scratch[0], *q = sweep->scratch[1];
    const uint32_t count = mltl_room(sweep, node->out, known), width = node->upper - node->lower;
    if (!count) return false;
    mltl_read(&node->p, node->out->cursor, count, p);
    mltl_read(&node->q, node->out->cursor, count, q);

    uint32_t i = (count - 1u) / MLTL_WORD;
    mltl_word ends = (q[i] | ~p[i]) & mltl_through((count - 1u) % MLTL_WORD);
    q[i] &= ends;
    while (!ends) {
        i--;
        ends = q[i] | ~p[i];
    }
    const uint32_t decided = i * MLTL_WORD + mltl_highest(ends) + 1u;

    uint32_t covered = 0; /* steps, down from the word's top, within `width` of a later witness */
    mltl_word witnessed = 0; /* the next word's first verdict, in the top bit */
    do {
        const mltl_word inherited = covered >= MLTL_WORD ? MLTL_ONES : ~(MLTL_ONES >> covered);
        const mltl_word answer = reach_back(p[i], q[i] | (p[i] & witnessed)) & (inherited | smear_down(q[i], width));
        const uint32_t reach = q[i] ? width : covered, used = q[i] ? mltl_lowest(q[i]) : MLTL_WORD;
        covered = reach > used ? reach - used : 0;
        witnessed = answer << (MLTL_WORD - 1u);
        q[i] = answer;
    } while (i--);
    mltl_append(node->out, q, decided);
    return true;
}

static bool search_ahead_of_p(const mltl_node *node) {
    mltl_stream *out = node->out;
    uint64_t known = mltl_available(&node->q, out->horizon);
    uint64_t falses = known ? mltl_run_length(&node->q, out->horizon, known, false) : 0;
    out->horizon += falses;
    return falses != 0;
}

static bool advance(mltl_sweep *sweep, const mltl_node *node) {
    mltl_stream *out = node->out;
    const uint64_t start = out->decided + node->lower, window_end = out->decided + node->upper;
    if (out->cursor < start) out->cursor = start;
    if (out->horizon < out->cursor) out->horizon = out->cursor;
    if (out->horizon > window_end) return mltl_append_run(sweep, out, false, out->horizon - window_end);

    const uint64_t step = out->cursor, open = step - start;
    const uint64_t p_known = mltl_available(&node->p, step), q_known = mltl_available(&node->q, step);
    if (!q_known) return sweep->finishing && step >= sweep->steps && mltl_append_run(sweep, out, false, sweep->steps);
    const bool q = mltl_value(&node->q, step);
    if (!p_known)
        return q ? mltl_append_run(sweep, out, true, open + mltl_run_length(&node->q, step, q_known, true))
                 : search_ahead_of_p(node);

    const uint64_t known = mltl_min(p_known, q_known);
    const bool steady = mltl_steady(&node->p, step) && mltl_steady(&node->q, step);
    if (!q && mltl_value(&node->p, step)) {
        /* Bounded, so that a long run of one operand is not scanned again at each break in the other. */
        uint64_t waiting = steady ? known : mltl_at_most(known, sweep->scratch_steps);
        if (!steady) {
            waiting = mltl_run_length(&node->q, step, waiting, false);
            waiting = mltl_run_length(&node->p, step, waiting, true);
        }
        out->cursor += waiting;
        return true;
    }
    if (steady) return mltl_append_run(sweep, out, q, open + known);
    return open ? mltl_append_run(sweep, out, q, open) : decide_words(sweep, node, known);
}

void mltl_until(mltl_sweep *sweep, const mltl_node *node) {
    while (node->out->decided < sweep->steps && advance(sweep, node)) continue;
    uint64_t start = node->out->decided + node->lower;
    uint64_t next = node->out->cursor > start ? node->out->cursor : start;
    mltl_hold(&node->p, next);
    mltl_hold(&node->q, next);
}
