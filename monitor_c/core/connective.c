/* Kleene's `and` and `xor` over operands that may lag. */
#include "operators.h"

static bool combine_words(mltl_sweep *sweep, const mltl_node *node, uint64_t known, bool exclusive) {
    mltl_word *p = sweep->scratch[0], *q = sweep->scratch[1];
    uint32_t count = mltl_room(sweep, node->out, known);
    size_t words = mltl_words_for(count);
    if (!count) return false;
    mltl_read(&node->p, node->out->decided, count, p);
    mltl_read(&node->q, node->out->decided, count, q);
    for (size_t i = 0; i < words; i++) q[i] = exclusive ? p[i] ^ q[i] : p[i] & q[i];
    mltl_append(node->out, q, count);
    return true;
}

static bool advance(mltl_sweep *sweep, const mltl_node *node, bool exclusive) {
    const uint64_t step = node->out->decided;
    const uint64_t p_known = mltl_available(&node->p, step), q_known = mltl_available(&node->q, step);
    if (p_known && q_known) {
        uint64_t known = mltl_min(p_known, q_known);
        if (!mltl_steady(&node->p, step) || !mltl_steady(&node->q, step))
            return combine_words(sweep, node, known, exclusive);
        bool p = mltl_value(&node->p, step), q = mltl_value(&node->q, step);
        return mltl_append_run(sweep, node->out, exclusive ? p != q : p && q, known);
    }
    if (exclusive || !(p_known || q_known)) return false;
    /* A false operand decides `and` without its sibling. */
    uint64_t falses = mltl_run_length(p_known ? &node->p : &node->q, step, p_known + q_known, false);
    return falses && mltl_append_run(sweep, node->out, false, falses);
}

void mltl_connective(mltl_sweep *sweep, const mltl_node *node, bool exclusive) {
    while (node->out->decided < sweep->steps && advance(sweep, node, exclusive)) continue;
    mltl_hold(&node->p, node->out->decided);
    mltl_hold(&node->q, node->out->decided);
}
