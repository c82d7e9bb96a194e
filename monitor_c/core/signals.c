/* Each instruction runs down a whole column. A result may share its register with an operand. */
#include "signals.h"

#if defined(MLTL_WITH_SQRT) || defined(MLTL_WITH_POW) || defined(MLTL_WITH_FMOD)
#include <math.h>
#endif

#define SIGN_BIT (UINT64_C(1) << 63)

/* Ints are computed as uint32_t, which wraps by definition. */
#define WORDS(operand) ((mltl_word *)mltl_register(monitor, MLTL_BOOL, (operand) / 2u))
#define INTS(operand) ((uint32_t *)mltl_register(monitor, MLTL_INT, (operand) / 2u))
#define FLOATS(operand) ((mltl_cell *)mltl_register(monitor, MLTL_FLOAT, (operand) / 2u))
#define FLIP(operand) mltl_spread((operand) % 2u != 0)

#define EACH_ROW(statement)                       \
    for (size_t i = 0; i < rows; i++) statement; \
    break

/* Shifting bits in from the last row down needs no variable shift. */
#define PACK_ROWS(condition)                                                 \
    for (size_t start = 0; start < rows; start += MLTL_WORD) {               \
        mltl_word word = 0;                                                  \
        size_t i = rows - start < MLTL_WORD ? rows : start + MLTL_WORD;      \
        do {                                                                 \
            i--;                                                             \
            word = word << 1 | (mltl_word)(condition);                       \
        } while (i > start);                                                 \
        out[start / MLTL_WORD] = word;                                       \
    }                                                                        \
    break

typedef struct instruction {
    uint32_t op;
    uint32_t result; /* encoded like an operand */
    uint32_t a;
    uint32_t b;
} instruction;

MLTL_INLINE uint32_t magnitude(uint32_t value) { return value >> 31 ? 0u - value : value; }

MLTL_INLINE uint32_t with_sign_of(uint32_t sign, uint32_t value) { return sign >> 31 ? 0u - value : value; }

/* The exponent is unsigned: only a TAU that has wrapped can make it negative. */
static uint32_t power(uint32_t base, uint32_t exponent) {
    uint32_t result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1u) result *= base;
    return result;
}

MLTL_INLINE uint32_t shift_right(uint32_t value, uint32_t count) {
    uint32_t sign = 0u - (value >> 31);
    return (value ^ sign) >> count % 32u ^ sign;
}

static uint32_t division_fault(mltl_monitor *monitor, size_t row) {
    uint64_t step = monitor->steps + row;
    if (!monitor->faults || step < monitor->first_fault) monitor->first_fault = step;
    if (monitor->faults < UINT32_MAX) monitor->faults++;
    return 0;
}

MLTL_INLINE void int_arithmetic(mltl_monitor *monitor, instruction in, size_t rows) {
    uint32_t *out = INTS(in.result);
    const uint32_t *a = INTS(in.a);
    switch (in.op) {
    case MLTL_OP_NEG_INT: EACH_ROW(out[i] = 0u - a[i]);
    case MLTL_OP_ABS_INT: EACH_ROW(out[i] = magnitude(a[i]));
    case MLTL_OP_BIT_NOT_INT: EACH_ROW(out[i] = ~a[i]);
    case MLTL_OP_TALLY_BOOL: {
        const mltl_word *flags = WORDS(in.b);
        EACH_ROW(out[i] = a[i] + (mltl_bit(flags, (uint32_t)i) ^ in.b % 2u));
    }
    default: {
        const uint32_t *b = INTS(in.b);
        switch (in.op) {
        case MLTL_OP_ADD_INT: EACH_ROW(out[i] = a[i] + b[i]);
        case MLTL_OP_SUB_INT: EACH_ROW(out[i] = a[i] - b[i]);
        case MLTL_OP_MUL_INT: EACH_ROW(out[i] = a[i] * b[i]);
        case MLTL_OP_DIV_INT:
            EACH_ROW(out[i] = b[i] ? with_sign_of(a[i] ^ b[i], magnitude(a[i]) / magnitude(b[i]))
                                   : division_fault(monitor, i));
        case MLTL_OP_MOD_INT:
            EACH_ROW(out[i] = b[i] ? with_sign_of(a[i], magnitude(a[i]) % magnitude(b[i]))
                                   : division_fault(monitor, i));
        case MLTL_OP_POW_INT: EACH_ROW(out[i] = power(a[i], b[i]));
        case MLTL_OP_BIT_AND_INT: EACH_ROW(out[i] = a[i] & b[i]);
        case MLTL_OP_BIT_OR_INT: EACH_ROW(out[i] = a[i] | b[i]);
        case MLTL_OP_BIT_XOR_INT: EACH_ROW(out[i] = a[i] ^ b[i]);
        case MLTL_OP_SHL_INT: EACH_ROW(out[i] = a[i] << b[i] % 32u);
        case MLTL_OP_SHR_INT: EACH_ROW(out[i] = shift_right(a[i], b[i]));
        }
    }
    }
}

MLTL_INLINE void float_arithmetic(mltl_monitor *monitor, instruction in, size_t rows) {
    mltl_cell *out = FLOATS(in.result);
    const mltl_cell *a = FLOATS(in.a);
    switch (in.op) {
    case MLTL_OP_NEG_FLOAT: EACH_ROW(out[i].bits = a[i].bits ^ SIGN_BIT);
    case MLTL_OP_ABS_FLOAT: EACH_ROW(out[i].bits = a[i].bits & ~SIGN_BIT);
#ifdef MLTL_WITH_SQRT
    case MLTL_OP_SQRT_FLOAT: EACH_ROW(out[i].real = sqrt(a[i].real));
#endif
    default: {
        const mltl_cell *b = FLOATS(in.b);
        switch (in.op) {
        case MLTL_OP_ADD_FLOAT: EACH_ROW(out[i].real = a[i].real + b[i].real);
        case MLTL_OP_SUB_FLOAT: EACH_ROW(out[i].real = a[i].real - b[i].real);
        case MLTL_OP_MUL_FLOAT: EACH_ROW(out[i].real = a[i].real * b[i].real);
        case MLTL_OP_DIV_FLOAT: EACH_ROW(out[i].real = a[i].real / b[i].real);
#ifdef MLTL_WITH_FMOD
        case MLTL_OP_MOD_FLOAT: EACH_ROW(out[i].real = fmod(a[i].real, b[i].real));
#endif
#ifdef MLTL_WITH_POW
        case MLTL_OP_POW_FLOAT: EACH_ROW(out[i].real = pow(a[i].real, b[i].real));
#endif
        }
    }
    }
}

MLTL_INLINE void compare_ints(mltl_monitor *monitor, instruction in, size_t rows) {
    mltl_word *out = WORDS(in.result);
    const int32_t *a = (const int32_t *)INTS(in.a), *b = (const int32_t *)INTS(in.b);
    switch (in.op) {
    case MLTL_OP_EQ_INT: PACK_ROWS(a[i] == b[i]);
    case MLTL_OP_LT_INT: PACK_ROWS(a[i] < b[i]);
    }
}

MLTL_INLINE void compare_floats(mltl_monitor *monitor, instruction in, size_t rows) {
    mltl_word *out = WORDS(in.result);
    const mltl_cell *a = FLOATS(in.a), *b = FLOATS(in.b);
    switch (in.op) {
    case MLTL_OP_EQ_FLOAT: PACK_ROWS(a[i].real == b[i].real);
    case MLTL_OP_LT_FLOAT: PACK_ROWS(a[i].real < b[i].real);
    case MLTL_OP_LE_FLOAT: PACK_ROWS(a[i].real <= b[i].real);
    }
}

MLTL_INLINE void logic(mltl_monitor *monitor, instruction in, size_t words) {
    mltl_word *out = WORDS(in.result);
    const mltl_word *a = WORDS(in.a), *b = WORDS(in.b), flip_a = FLIP(in.a), flip_b = FLIP(in.b);
    for (size_t i = 0; i < words; i++)
        out[i] = in.op == MLTL_OP_AND_BOOL ? (a[i] ^ flip_a) & (b[i] ^ flip_b) : a[i] ^ flip_a ^ b[i] ^ flip_b;
}

/* `cell` carries b's last row from one block to the next; on the trace's first row, a stands in. */
MLTL_INLINE void previous(mltl_monitor *monitor, instruction in, uint32_t rows, mltl_cell *cell) {
    const bool first = monitor->steps == 0;
    if (in.op == MLTL_OP_PREV_FLOAT) {
        mltl_cell *out = FLOATS(in.result), *b = FLOATS(in.b), carry = first ? *FLOATS(in.a) : *cell;
        *cell = b[rows - 1u];
        for (size_t i = rows - 1u; i; i--) out[i] = b[i - 1u];
        out[0] = carry;
    } else if (in.op == MLTL_OP_PREV_INT) {
        uint32_t *out = INTS(in.result), *b = INTS(in.b), carry = first ? *INTS(in.a) : (uint32_t)cell->bits;
        cell->bits = b[rows - 1u];
        for (size_t i = rows - 1u; i; i--) out[i] = b[i - 1u];
        out[0] = carry;
    } else {
        mltl_word *out = WORDS(in.result), *b = WORDS(in.b);
        mltl_word carry = (first ? *WORDS(in.a) ^ FLIP(in.a) : (mltl_word)cell->bits) & 1u;
        cell->bits = mltl_bit(b, rows - 1u) ^ in.b % 2u;
        for (size_t i = 0; i < mltl_words_for(rows); i++) {
            mltl_word word = b[i] ^ FLIP(in.b);
            out[i] = word << 1 | carry;
            carry = word >> (MLTL_WORD - 1u);
        }
    }
}

void mltl_evaluate_signals(mltl_monitor *monitor, const uint8_t *record, uint32_t rows, uint32_t tau) {
    if (MLTL_ONE_ROW) rows = 1;
    mltl_cell *cell = mltl_arena_at(monitor, monitor->cells_at);
    for (uint32_t left = mltl_field(monitor->code, MLTL_INSTRUCTIONS); left--;
         record += MLTL_BYTES(MLTL_INSTRUCTION_FIELDS)) {
        instruction in;
        in.op = mltl_field(record, MLTL_INSTRUCTION_OP);
        in.result = mltl_field(record, MLTL_INSTRUCTION_RESULT) * 2u;
        in.a = mltl_field(record, MLTL_INSTRUCTION_A);
        in.b = mltl_field(record, MLTL_INSTRUCTION_B);
        /* No default: -Wswitch then names an opcode that is not handled. */
        switch ((enum mltl_signal_op)in.op) {
        case MLTL_OP_CONSTANT_BOOL: {
            mltl_word *out = WORDS(in.result);
            for (size_t i = 0; i < mltl_words_for(rows); i++) out[i] = mltl_spread(in.a != 0);
            break;
        }
        case MLTL_OP_CONSTANT_INT: {
            uint32_t *out = INTS(in.result);
            EACH_ROW(out[i] = in.a);
        }
        case MLTL_OP_CONSTANT_FLOAT: {
            mltl_cell *out = FLOATS(in.result);
            EACH_ROW(out[i].bits = (uint64_t)in.b << 32 | in.a);
        }
        case MLTL_OP_TAU_INT: {
            uint32_t *out = INTS(in.result);
            EACH_ROW(out[i] = tau + (uint32_t)i);
        }
        case MLTL_OP_PREV_BOOL: case MLTL_OP_PREV_INT: case MLTL_OP_PREV_FLOAT:
            previous(monitor, in, rows, cell++);
            break;
        case MLTL_OP_AND_BOOL: case MLTL_OP_XOR_BOOL:
            logic(monitor, in, mltl_words_for(rows));
            break;
        case MLTL_OP_EQ_INT: case MLTL_OP_LT_INT:
            compare_ints(monitor, in, rows);
            break;
        case MLTL_OP_EQ_FLOAT: case MLTL_OP_LT_FLOAT: case MLTL_OP_LE_FLOAT:
            compare_floats(monitor, in, rows);
            break;
        case MLTL_OP_TALLY_BOOL: case MLTL_OP_NEG_INT: case MLTL_OP_ABS_INT: case MLTL_OP_ADD_INT:
        case MLTL_OP_SUB_INT: case MLTL_OP_MUL_INT: case MLTL_OP_DIV_INT: case MLTL_OP_MOD_INT:
        case MLTL_OP_POW_INT: case MLTL_OP_BIT_NOT_INT: case MLTL_OP_BIT_AND_INT: case MLTL_OP_BIT_OR_INT:
        case MLTL_OP_BIT_XOR_INT: case MLTL_OP_SHL_INT: case MLTL_OP_SHR_INT:
            int_arithmetic(monitor, in, rows);
            break;
        case MLTL_OP_NEG_FLOAT: case MLTL_OP_ABS_FLOAT: case MLTL_OP_SQRT_FLOAT: case MLTL_OP_ADD_FLOAT:
        case MLTL_OP_SUB_FLOAT: case MLTL_OP_MUL_FLOAT: case MLTL_OP_DIV_FLOAT: case MLTL_OP_MOD_FLOAT:
        case MLTL_OP_POW_FLOAT:
            float_arithmetic(monitor, in, rows);
            break;
        case MLTL_SIGNAL_OPS: break;
        }
    }
}
