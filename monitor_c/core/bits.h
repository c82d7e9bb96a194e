/* Operations on one word of steps. Bit 0 is the earliest step. */
#ifndef MLTL_BITS_H
#define MLTL_BITS_H

#include "mltl_block.h"

#ifdef __GNUC__
/* -Os would otherwise make calls that cost more than these bodies. */
#define MLTL_INLINE static inline __attribute__((always_inline))
#else
#define MLTL_INLINE static inline
#endif

#define MLTL_WORD ((uint32_t)MLTL_WORD_BITS)
#define MLTL_ONES (~(mltl_word)0)

MLTL_INLINE uint64_t mltl_min(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* The smaller of a step count and a 32-bit limit. */
MLTL_INLINE uint32_t mltl_at_most(uint64_t steps, uint32_t limit) {
    return steps < limit ? (uint32_t)steps : limit;
}

MLTL_INLINE uint32_t mltl_words_for(uint32_t steps) { return (steps + MLTL_WORD - 1u) / MLTL_WORD; }

MLTL_INLINE mltl_word mltl_spread(bool value) { return (mltl_word)0 - (mltl_word)value; }

/* The lowest `count` bits, for count < MLTL_WORD. */
MLTL_INLINE mltl_word mltl_below(uint32_t count) { return ((mltl_word)1 << count) - 1u; }

/* Bits 0 to `last`. */
MLTL_INLINE mltl_word mltl_through(uint32_t last) { return MLTL_ONES >> (MLTL_WORD - 1u - last); }

MLTL_INLINE bool mltl_bit(const mltl_word *words, uint32_t index) {
    return (words[index / MLTL_WORD] >> (index % MLTL_WORD) & 1u) != 0;
}

/* The position of the lowest set bit of a word that has one. */
MLTL_INLINE uint32_t mltl_lowest(mltl_word word) {
#if defined(__GNUC__) && MLTL_WORD_BITS == 64
    return (uint32_t)__builtin_ctzll(word);
#elif defined(__GNUC__)
    return (uint32_t)__builtin_ctzl(word);
#else
    uint32_t position = 0;
    while (!(word >> position & 1u)) position++;
    return position;
#endif
}

/* The position of the highest set bit of a word that has one. */
MLTL_INLINE uint32_t mltl_highest(mltl_word word) {
#if defined(__GNUC__) && MLTL_WORD_BITS == 64
    return 63u - (uint32_t)__builtin_clzll(word);
#elif defined(__GNUC__)
    return (uint32_t)sizeof(long) * 8u - 1u - (uint32_t)__builtin_clzl(word);
#else
    uint32_t position = 0;
    while (word >>= 1) position++;
    return position;
#endif
}

#endif
