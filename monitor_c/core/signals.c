/* Each instruction runs down a whole column. A result may share its register with an operand. */
#include "signals.h"

#include "arithmetic.h"
#include "loops.h"
#include "moving.h"

#if defined(MLTL_WITH_SQRT) || defined(MLTL_WITH_POW) || defined(MLTL_WITH_FMOD) || defined(MLTL_WITH_TRIG) || \
    defined(MLTL_WITH_EXP)
#include <math.h>
#endif

/* The loader refuses an instruction whose maths the build left out, so such a case is never reached. */
#ifdef MLTL_WITH_SQRT
#define WITH_SQRT(body) body
#else
#define WITH_SQRT(body) break
#endif
#ifdef MLTL_WITH_POW
#define WITH_POW(body) body
#else
#define WITH_POW(body) break
#endif
#ifdef MLTL_WITH_FMOD
#define WITH_FMOD(body) body
#else
#define WITH_FMOD(body) break
#endif
#ifdef MLTL_WITH_TRIG
#define WITH_TRIG(body) body
#else
#define WITH_TRIG(body) break
#endif
#ifdef MLTL_WITH_EXP
#define WITH_EXP(body) body
#else
#define WITH_EXP(body) break
#endif

#if MLTL_COMPARE_BITS
#define COMPARE_FLOATS(relation) COMPARE(FLOAT_BITS, mltl_rank(a) relation mltl_rank(b) && mltl_comparable(a, b))
#else
#define COMPARE_FLOATS(relation) COMPARE(FLOAT, a relation b)
#endif

/* Records a zero divisor on a row of the block, and gives the division's result. */
static uint32_t division_fault(mltl_monitor *monitor, size_t row) {
    uint64_t step = monitor->steps + row;
    if (!monitor->faults || step < monitor->first_fault) monitor->first_fault = step;
    if (monitor->faults < UINT32_MAX) monitor->faults++;
    return 0;
}

MLTL_INLINE void tally(mltl_monitor *monitor, instruction in, size_t rows) {
    mltl_half_cell *out = COLUMN(INT, in.result);
    const mltl_half_cell *a = COLUMN(INT, in.a);
    const mltl_word *flags = COLUMN(BOOL, in.b);
    for (size_t i = 0; i < rows; i++) out[i].bits = a[i].bits + (mltl_bit(flags, (uint32_t)i) ^ in.b % 2u);
}

/* In these three, `memory` carries b's last row from one block to the next. On the trace's first row, a stands in. */
MLTL_INLINE void previous_bool(mltl_monitor *monitor, instruction in, uint32_t rows, mltl_cell *memory) {
    mltl_word *out = COLUMN(BOOL, in.result), *b = COLUMN(BOOL, in.b);
    mltl_word carry = (monitor->steps ? (mltl_word)memory->bits : *COLUMN(BOOL, in.a) ^ FLIP(in.a)) & 1u;
    memory->bits = mltl_bit(b, rows - 1u) ^ in.b % 2u;
    for (size_t i = 0; i < mltl_words_for(rows); i++) {
        mltl_word word = b[i] ^ FLIP(in.b);
        out[i] = word << 1 | carry;
        carry = word >> (MLTL_WORD - 1u);
    }
}

MLTL_INLINE void previous_32(mltl_monitor *monitor, instruction in, uint32_t rows, mltl_cell *memory) {
    mltl_half_cell *out = COLUMN(INT, in.result), *b = COLUMN(INT, in.b);
    const uint32_t carry = monitor->steps ? (uint32_t)memory->bits : COLUMN(INT, in.a)->bits;
    memory->bits = b[rows - 1u].bits;
    for (size_t i = rows - 1u; i; i--) out[i] = b[i - 1u];
    out[0].bits = carry;
}

MLTL_INLINE void previous_64(mltl_monitor *monitor, instruction in, uint32_t rows, mltl_cell *memory) {
    mltl_cell *out = COLUMN(FLOAT, in.result), *b = COLUMN(FLOAT, in.b);
    const uint64_t carry = monitor->steps ? memory->bits : COLUMN(FLOAT, in.a)->bits;
    *memory = b[rows - 1u];
    for (size_t i = rows - 1u; i; i--) out[i] = b[i - 1u];
    out[0].bits = carry;
}

void mltl_evaluate_signals(mltl_monitor *monitor, const uint8_t *record, uint32_t rows, uint32_t tau) {
    if (MLTL_ONE_ROW) rows = 1;
    /* Instructions that keep state take it in order, as load.c laid it out. */
    mltl_cell *state = mltl_arena_at(monitor, monitor->cells_at);
    for (uint32_t left = mltl_field(monitor->code, MLTL_INSTRUCTIONS); left--;
         record += MLTL_BYTES(MLTL_INSTRUCTION_FIELDS)) {
        instruction in;
        in.result = mltl_field(record, MLTL_INSTRUCTION_RESULT) * 2u;
        in.a = mltl_field(record, MLTL_INSTRUCTION_A);
        in.b = mltl_field(record, MLTL_INSTRUCTION_B);
        const uint32_t op = mltl_field(record, MLTL_INSTRUCTION_OP) % MLTL_OPCODE_LIMIT;
        if (MLTL_LACKS(op)) continue; /* never, but it lets the compiler drop those cases */
        /* One switch and no default, so that -Wswitch names an opcode that has no case. */
        switch ((enum mltl_signal_op)op) {
        case MLTL_OP_CONSTANT_BOOL: EACH_WORD(mltl_spread(in.a != 0));
        case MLTL_OP_CONSTANT_INT: case MLTL_OP_CONSTANT_FLOAT32: LEAF(INT, in.a);
        case MLTL_OP_CONSTANT_FLOAT: case MLTL_OP_CONSTANT_INT64: LEAF(FLOAT_BITS, (uint64_t)in.b << 32 | in.a);
        case MLTL_OP_TAU_INT: LEAF(INT, tau + (uint32_t)i);

        case MLTL_OP_PREV_BOOL: previous_bool(monitor, in, rows, state++); break;
        case MLTL_OP_PREV_INT: case MLTL_OP_PREV_FLOAT32: previous_32(monitor, in, rows, state++); break;
        case MLTL_OP_PREV_FLOAT: case MLTL_OP_PREV_INT64: previous_64(monitor, in, rows, state++); break;

        case MLTL_OP_AND_BOOL: LOGIC(a & b);
        case MLTL_OP_XOR_BOOL: LOGIC(a ^ b);
        case MLTL_OP_SELECT_BOOL: LOGIC(mltl_blend(COLUMN(BOOL, CONDITION)[i] ^ FLIP(CONDITION), a, b));
        case MLTL_OP_SELECT_INT: case MLTL_OP_SELECT_FLOAT32: SELECT(INT);
        case MLTL_OP_SELECT_FLOAT: case MLTL_OP_SELECT_INT64: SELECT(FLOAT_BITS);
        case MLTL_OP_TALLY_BOOL: tally(monitor, in, rows); break;

        case MLTL_OP_EQ_INT: COMPARE(INT, a == b);
        case MLTL_OP_LT_INT: COMPARE(SIGNED_INT, a < b);
        case MLTL_OP_NEG_INT: UNARY(INT, 0u - a);
        case MLTL_OP_ABS_INT: UNARY(INT, mltl_magnitude_32(a));
        case MLTL_OP_BIT_NOT_INT: UNARY(INT, ~a);
        case MLTL_OP_ADD_INT: BINARY(INT, a + b);
        case MLTL_OP_SUB_INT: BINARY(INT, a - b);
        case MLTL_OP_MUL_INT: BINARY(INT, a * b);
        case MLTL_OP_DIV_INT: BINARY(INT, b ? mltl_quotient_32(a, b) : division_fault(monitor, i));
        case MLTL_OP_MOD_INT: BINARY(INT, b ? mltl_remainder_32(a, b) : division_fault(monitor, i));
        case MLTL_OP_POW_INT: BINARY(INT, mltl_power_32(a, b));
        case MLTL_OP_BIT_AND_INT: BINARY(INT, a & b);
        case MLTL_OP_BIT_OR_INT: BINARY(INT, a | b);
        case MLTL_OP_BIT_XOR_INT: BINARY(INT, a ^ b);
        case MLTL_OP_SHL_INT: BINARY(INT, a << b % 32u);
        case MLTL_OP_SHR_INT: BINARY(INT, mltl_shift_right_32(a, b));
        case MLTL_OP_MIN_INT: BINARY(SIGNED_INT, b < a ? b : a);
        case MLTL_OP_MAX_INT: BINARY(SIGNED_INT, a < b ? b : a);

        case MLTL_OP_EQ_INT64: COMPARE(INT64, a == b);
        case MLTL_OP_LT_INT64: COMPARE(SIGNED_INT64, a < b);
        case MLTL_OP_NEG_INT64: UNARY(INT64, 0u - a);
        case MLTL_OP_ABS_INT64: UNARY(INT64, mltl_magnitude_64(a));
        case MLTL_OP_BIT_NOT_INT64: UNARY(INT64, ~a);
        case MLTL_OP_ADD_INT64: BINARY(INT64, a + b);
        case MLTL_OP_SUB_INT64: BINARY(INT64, a - b);
        case MLTL_OP_MUL_INT64: BINARY(INT64, a * b);
        case MLTL_OP_DIV_INT64: BINARY(INT64, b ? mltl_quotient_64(a, b) : division_fault(monitor, i));
        case MLTL_OP_MOD_INT64: BINARY(INT64, b ? mltl_remainder_64(a, b) : division_fault(monitor, i));
        case MLTL_OP_POW_INT64: BINARY(INT64, mltl_power_64(a, b));
        case MLTL_OP_BIT_AND_INT64: BINARY(INT64, a & b);
        case MLTL_OP_BIT_OR_INT64: BINARY(INT64, a | b);
        case MLTL_OP_BIT_XOR_INT64: BINARY(INT64, a ^ b);
        case MLTL_OP_SHL_INT64: BINARY(INT64, a << b % 64u);
        case MLTL_OP_SHR_INT64: BINARY(INT64, mltl_shift_right_64(a, b));
        case MLTL_OP_MIN_INT64: BINARY(SIGNED_INT64, b < a ? b : a);
        case MLTL_OP_MAX_INT64: BINARY(SIGNED_INT64, a < b ? b : a);

        case MLTL_OP_EQ_FLOAT: COMPARE_FLOATS(==);
        case MLTL_OP_LT_FLOAT: COMPARE_FLOATS(<);
        case MLTL_OP_LE_FLOAT: COMPARE_FLOATS(<=);
        case MLTL_OP_NEG_FLOAT: UNARY(FLOAT_BITS, a ^ MLTL_SIGN_64);
        case MLTL_OP_ABS_FLOAT: UNARY(FLOAT_BITS, a & ~MLTL_SIGN_64);
        case MLTL_OP_ADD_FLOAT: BINARY(FLOAT, a + b);
        case MLTL_OP_SUB_FLOAT: BINARY(FLOAT, a - b);
        case MLTL_OP_MUL_FLOAT: BINARY(FLOAT, a * b);
        case MLTL_OP_DIV_FLOAT: BINARY(FLOAT, a / b);
        case MLTL_OP_MIN_FLOAT: BINARY(FLOAT, MLTL_LESSER(a, b));
        case MLTL_OP_MAX_FLOAT: BINARY(FLOAT, MLTL_GREATER(a, b));
        case MLTL_OP_FLOOR_FLOAT: UNARY(FLOAT, mltl_floor_64(a));
        case MLTL_OP_CEIL_FLOAT: UNARY(FLOAT, -mltl_floor_64(-a));
        case MLTL_OP_SQRT_FLOAT: WITH_SQRT(UNARY(FLOAT, sqrt(a)));
        case MLTL_OP_MOD_FLOAT: WITH_FMOD(BINARY(FLOAT, fmod(a, b)));
        case MLTL_OP_POW_FLOAT: WITH_POW(BINARY(FLOAT, pow(a, b)));
        case MLTL_OP_SIN_FLOAT: WITH_TRIG(UNARY(FLOAT, sin(a)));
        case MLTL_OP_COS_FLOAT: WITH_TRIG(UNARY(FLOAT, cos(a)));
        case MLTL_OP_TAN_FLOAT: WITH_TRIG(UNARY(FLOAT, tan(a)));
        case MLTL_OP_ASIN_FLOAT: WITH_TRIG(UNARY(FLOAT, asin(a)));
        case MLTL_OP_ACOS_FLOAT: WITH_TRIG(UNARY(FLOAT, acos(a)));
        case MLTL_OP_ATAN_FLOAT: WITH_TRIG(UNARY(FLOAT, atan(a)));
        case MLTL_OP_ATAN2_FLOAT: WITH_TRIG(BINARY(FLOAT, atan2(a, b)));
        case MLTL_OP_EXP_FLOAT: WITH_EXP(UNARY(FLOAT, exp(a)));
        case MLTL_OP_LOG_FLOAT: WITH_EXP(UNARY(FLOAT, log(a)));

        case MLTL_OP_EQ_FLOAT32: COMPARE(FLOAT32, a == b);
        case MLTL_OP_LT_FLOAT32: COMPARE(FLOAT32, a < b);
        case MLTL_OP_LE_FLOAT32: COMPARE(FLOAT32, a <= b);
        case MLTL_OP_NEG_FLOAT32: UNARY(FLOAT32_BITS, a ^ MLTL_SIGN_32);
        case MLTL_OP_ABS_FLOAT32: UNARY(FLOAT32_BITS, a & ~MLTL_SIGN_32);
        case MLTL_OP_ADD_FLOAT32: BINARY(FLOAT32, a + b);
        case MLTL_OP_SUB_FLOAT32: BINARY(FLOAT32, a - b);
        case MLTL_OP_MUL_FLOAT32: BINARY(FLOAT32, a * b);
        case MLTL_OP_DIV_FLOAT32: BINARY(FLOAT32, a / b);
        case MLTL_OP_MIN_FLOAT32: BINARY(FLOAT32, MLTL_LESSER(a, b));
        case MLTL_OP_MAX_FLOAT32: BINARY(FLOAT32, MLTL_GREATER(a, b));
        case MLTL_OP_FLOOR_FLOAT32: UNARY(FLOAT32, mltl_floor_32(a));
        case MLTL_OP_CEIL_FLOAT32: UNARY(FLOAT32, -mltl_floor_32(-a));
        case MLTL_OP_SQRT_FLOAT32: WITH_SQRT(UNARY(FLOAT32, sqrtf(a)));
        case MLTL_OP_MOD_FLOAT32: WITH_FMOD(BINARY(FLOAT32, fmodf(a, b)));
        case MLTL_OP_POW_FLOAT32: WITH_POW(BINARY(FLOAT32, powf(a, b)));
        case MLTL_OP_SIN_FLOAT32: WITH_TRIG(UNARY(FLOAT32, sinf(a)));
        case MLTL_OP_COS_FLOAT32: WITH_TRIG(UNARY(FLOAT32, cosf(a)));
        case MLTL_OP_TAN_FLOAT32: WITH_TRIG(UNARY(FLOAT32, tanf(a)));
        case MLTL_OP_ASIN_FLOAT32: WITH_TRIG(UNARY(FLOAT32, asinf(a)));
        case MLTL_OP_ACOS_FLOAT32: WITH_TRIG(UNARY(FLOAT32, acosf(a)));
        case MLTL_OP_ATAN_FLOAT32: WITH_TRIG(UNARY(FLOAT32, atanf(a)));
        case MLTL_OP_ATAN2_FLOAT32: WITH_TRIG(BINARY(FLOAT32, atan2f(a, b)));
        case MLTL_OP_EXP_FLOAT32: WITH_EXP(UNARY(FLOAT32, expf(a)));
        case MLTL_OP_LOG_FLOAT32: WITH_EXP(UNARY(FLOAT32, logf(a)));

        case MLTL_OP_CONVERT_INT_TO_INT64: CONVERT(SIGNED_INT, SIGNED_INT64, (int64_t)a);
        case MLTL_OP_CONVERT_INT_TO_FLOAT: CONVERT(SIGNED_INT, FLOAT, (double)a);
        case MLTL_OP_CONVERT_INT_TO_FLOAT32: CONVERT(SIGNED_INT, FLOAT32, (float)a);
        case MLTL_OP_CONVERT_INT64_TO_INT: CONVERT(INT64, INT, (uint32_t)a);
        case MLTL_OP_CONVERT_INT64_TO_FLOAT: CONVERT(SIGNED_INT64, FLOAT, (double)a);
        case MLTL_OP_CONVERT_INT64_TO_FLOAT32: CONVERT(SIGNED_INT64, FLOAT32, (float)a);
        case MLTL_OP_CONVERT_FLOAT_TO_INT: CONVERT(FLOAT, SIGNED_INT, MLTL_TRUNCATE_32(a));
        case MLTL_OP_CONVERT_FLOAT_TO_INT64: CONVERT(FLOAT, SIGNED_INT64, MLTL_TRUNCATE_64(a));
        case MLTL_OP_CONVERT_FLOAT_TO_FLOAT32: CONVERT(FLOAT, FLOAT32, (float)a);
        case MLTL_OP_CONVERT_FLOAT32_TO_INT: CONVERT(FLOAT32, SIGNED_INT, MLTL_TRUNCATE_32(a));
        case MLTL_OP_CONVERT_FLOAT32_TO_INT64: CONVERT(FLOAT32, SIGNED_INT64, MLTL_TRUNCATE_64(a));
        case MLTL_OP_CONVERT_FLOAT32_TO_FLOAT: CONVERT(FLOAT32, FLOAT, (double)a);

        case MLTL_OP_MOVING_COUNT_BOOL: MOVING(BOOL, mltl_moving_count);
        case MLTL_OP_MOVING_SUM_INT: MOVING(INT, mltl_moving_sum_int);
        case MLTL_OP_MOVING_MIN_INT: MOVING(INT, mltl_moving_min_int);
        case MLTL_OP_MOVING_MAX_INT: MOVING(INT, mltl_moving_max_int);
        case MLTL_OP_MOVING_SUM_INT64: MOVING(INT64, mltl_moving_sum_int64);
        case MLTL_OP_MOVING_MIN_INT64: MOVING(INT64, mltl_moving_min_int64);
        case MLTL_OP_MOVING_MAX_INT64: MOVING(INT64, mltl_moving_max_int64);
        case MLTL_OP_MOVING_SUM_FLOAT: MOVING(FLOAT, mltl_moving_sum_float);
        case MLTL_OP_MOVING_MIN_FLOAT: MOVING(FLOAT, mltl_moving_min_float);
        case MLTL_OP_MOVING_MAX_FLOAT: MOVING(FLOAT, mltl_moving_max_float);
        case MLTL_OP_MOVING_AVG_FLOAT: MOVING(FLOAT, mltl_moving_avg_float);
        case MLTL_OP_MOVING_SUM_FLOAT32: MOVING(FLOAT32, mltl_moving_sum_float32);
        case MLTL_OP_MOVING_MIN_FLOAT32: MOVING(FLOAT32, mltl_moving_min_float32);
        case MLTL_OP_MOVING_MAX_FLOAT32: MOVING(FLOAT32, mltl_moving_max_float32);
        case MLTL_OP_MOVING_AVG_FLOAT32: MOVING(FLOAT32, mltl_moving_avg_float32);

        case MLTL_SIGNAL_OPS: break; /* the count, which the loader refuses */
        }
    }
}
