/* The counting aggregators over operands that may lag: is the number of true ones within lower to upper?
 *
 * A word of steps is counted at once, with one word for each binary digit of the counts. Each operand is added
 * to the digits as on paper, in every step's column together:
 *
 *     operands     1 . 1 1 . 1
 *                  1 . . 1 1 1
 *                  . . . 1 . 1
 *     counts       2 0 1 3 1 3
 *     digits[0]    . . 1 1 1 1
 *     digits[1]    1 . . 1 . 1 */
#include "operators.h"

#define DIGITS 16u /* enough for MLTL_MAX_COUNTED operands */

/* The steps whose count, plus `bonus`, is at least `threshold`. The comparison goes from the lowest digit up:
 * where the threshold has a 1, a count needs a 1 and enough in the digits below; where it has a 0, either will do. */
static mltl_word reaches(const mltl_word *digits, uint32_t bonus, uint32_t threshold) {
    if (bonus >= threshold) return MLTL_ONES;
    threshold -= bonus;
    mltl_word result = MLTL_ONES;
    for (uint32_t i = 0; i < DIGITS; i++) result = threshold >> i & 1u ? result & digits[i] : result | digits[i];
    return threshold >> DIGITS ? 0 : result;
}

static bool advance(mltl_sweep *sweep, const mltl_node *node, const uint8_t *operands, uint32_t count) {
    const uint64_t step = node->out->decided;
    uint64_t stretch = sweep->steps - step; /* over which the same operands are undecided */
    uint32_t undecided = 0;
    bool steady = true;
    mltl_word digits[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        mltl_operand operand = mltl_operand_of(sweep, mltl_field(operands, i));
        uint64_t known = mltl_available(&operand, step);
        mltl_word carry = 0;
        if (!known) {
            undecided++;
            continue;
        }
        stretch = mltl_min(stretch, known);
        steady = steady && mltl_steady(&operand, step);
        mltl_read(sweep, &operand, step, mltl_at_most(known, MLTL_WORD), &carry);
        for (mltl_word *digit = digits; carry; digit++) {
            MLTL_ASSERT(digit < digits + DIGITS);
            *digit ^= carry;
            carry &= ~*digit;
        }
    }
    /* The count lies between the true operands alone, and those plus all the undecided ones. */
    const uint32_t too_many = (uint32_t)node->upper + 1u;
    mltl_word surely = reaches(digits, 0, node->lower) & ~reaches(digits, undecided, too_many);
    mltl_word possibly = reaches(digits, undecided, node->lower) & ~reaches(digits, 0, too_many);
    mltl_word open = possibly & ~surely;
    if (open & 1u) return false;
    if (steady) return mltl_append_run(sweep, node->out, surely & 1u, stretch);
    uint32_t decided = mltl_room(sweep, node->out, mltl_min(stretch, open ? mltl_lowest(open) : MLTL_WORD));
    if (decided) mltl_append(sweep, node->out, &surely, decided);
    return decided != 0;
}

void mltl_count(mltl_sweep *sweep, const mltl_node *node, const uint8_t *operands, uint32_t count) {
    while (node->out->decided < sweep->steps && advance(sweep, node, operands, count)) continue;
    for (uint32_t i = 0; i < count; i++) {
        mltl_operand operand = mltl_operand_of(sweep, mltl_field(operands, i));
        mltl_hold(&operand, node->out->decided);
    }
}
