/* Cells and packed bits. SSE2 is part of every x86-64; -DMLTL_PORTABLE selects the plain C instead. */
#ifndef MLTL_DETAIL_WORDS_H
#define MLTL_DETAIL_WORDS_H

#include "mltl_block.h"
#include "mltl_names.h"
#include "platform.h"

#ifdef MLTL_SSE2
#include <emmintrin.h>
#endif

/* In a column of mltl_rows. */
static inline size_t mltl_cell_bytes(mltl_type type) {
    switch (type) {
    case MLTL_BOOL: break;
    case MLTL_INT: return sizeof(int32_t);
    case MLTL_FLOAT: return sizeof(double);
    case MLTL_INT64: return sizeof(int64_t);
    case MLTL_FLOAT32: return sizeof(float);
    }
    return 1;
}

static inline bool mltl_is_integer(mltl_type type) { return type == MLTL_INT || type == MLTL_INT64; }

/* Written out, because the builtin is a library call unless the target is known to count bits. */
static inline unsigned mltl_count_bits(uint64_t word) {
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    return (unsigned)(((word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F)) * UINT64_C(0x0101010101010101) >>
                      56);
}

/* Eight bytes, the first lowest. Compilers make this one load. */
static inline uint64_t mltl_load_8(const void *bytes) {
    const uint8_t *b = bytes;
    return b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 | (uint64_t)b[4] << 32 |
           (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
}

/* Bit i says whether byte i of 16 equals `wanted`. */
static inline unsigned mltl_match_16(const void *bytes, char wanted) {
#ifdef MLTL_SSE2
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(bytes), _mm_set1_epi8(wanted)));
#else
    const uint64_t ones = UINT64_C(0x0101010101010101), low = ones * 0x7F;
    unsigned bits = 0;
    for (unsigned half = 0; half < 16; half += 8) {
        uint64_t word = mltl_load_8((const uint8_t *)bytes + half) ^ ones * (uint8_t)wanted;
        uint64_t zeros = ~(((word & low) + low) | word | low);
        bits |= (unsigned)((zeros >> 7) * UINT64_C(0x0102040810204080) >> 56) << half;
    }
    return bits;
#endif
}

static inline unsigned mltl_pack_16(const uint8_t *bytes) { return mltl_match_16(bytes, 0) ^ 0xFFFF; }

/* The bits of a batch's word that stand for steps, when `left` steps remain from its first bit on. */
static inline mltl_word mltl_used_bits(uint64_t left) {
    return left < MLTL_WORD_BITS ? ((mltl_word)1 << left) - 1 : ~(mltl_word)0;
}

/* Marks the steps that differ from the step before; `before` is the value of the step before the word. */
static inline mltl_word mltl_changes(mltl_word word, bool before) { return word ^ (word << 1 | before); }

static inline bool mltl_last_value(const mltl_batch *batch) {
    uint64_t last = batch->count - 1;
    return batch->bits ? batch->bits[last / MLTL_WORD_BITS] >> last % MLTL_WORD_BITS & 1 : batch->value;
}

#endif
