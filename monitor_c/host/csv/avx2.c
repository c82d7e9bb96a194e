/* Short decimals, four at a time, on processors that have AVX2. clean.c reads the same cells without it,
 * and explains the word tricks. Here each of four 64-bit lanes holds one cell. For the cell -12.5, with the
 * lowest byte on the left:
 *
 *   tail        '7' '0' ',' '-' '1' '2' '.' '5'     the 8 bytes that end where the cell does
 *   bytes        00  00  00  00  01  02  1E  05     ^ '0', without the `spare` bytes before the digits
 *   marks        00  00  00  00  00  00  FF  00     these bytes are then cleared
 *   unit         00  00  00  00  00  00  01  00     read as digits: 10, the divisor
 *   before       FF  FF  FF  FF  FF  FF  00  00     unit - 1, or 0 with no mark
 *   digits       00  00  00  00  00  01  02  05     the bytes `before` the mark, moved over it: 125 */
#include "state.h"

#ifdef MLTL_SSE2
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m256i lanes(int64_t value) { return _mm256_set1_epi64x(value); }
AVX2 static inline __m256i is_zero(__m256i value) { return _mm256_cmpeq_epi64(value, lanes(0)); }
AVX2 static inline __m256i starts_with(__m256i text, char c) {
    return _mm256_cmpeq_epi64(text & lanes(0xFF), lanes(c));
}

AVX2 static inline __m256i load_four(const void *a, const void *b, const void *c, const void *d) {
    __m128i low = _mm_unpacklo_epi64(_mm_loadl_epi64(a), _mm_loadl_epi64(b));
    return _mm256_set_m128i(_mm_unpacklo_epi64(_mm_loadl_epi64(c), _mm_loadl_epi64(d)), low);
}

/* Each lane's 8 bytes are the digits of a number, the highest first. */
AVX2 static inline __m256d join_digits(__m256i bytes) {
    __m256i pairs = _mm256_maddubs_epi16(bytes, _mm256_set1_epi16(1 << 8 | 10));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    __m256i whole = _mm256_add_epi64(_mm256_mul_epu32(fours, lanes(10000)), _mm256_srli_epi64(fours, 32));
    /* AVX2 cannot convert 64-bit ints. The lowest bit of the double 2^52 is worth 1, so OR adds `whole` to
     * it. */
    __m256d offset = _mm256_set1_pd(0x1p52);
    return _mm256_sub_pd(_mm256_or_pd(_mm256_castsi256_pd(whole), offset), offset);
}

AVX2 uint64_t mltl_avx2_floats(const mltl_column_text *column, size_t first, size_t count, double *cells) {
    const mltl_column_text in = *column;
    uint64_t done = 0;
    for (size_t row = 0; row + 4 <= count; row += 4) {
        const uint32_t *a = in.ends + (first + row) * in.stride, *b = a + in.stride, *c = b + in.stride,
                       *d = c + in.stride;
        /* In each lane, where the cell before ends and where this one does: 32 bits each. */
        __m256i bounds = load_four(a - 1, b - 1, c - 1, d - 1);
        __m256i head = load_four(in.text + (a[-1] + 1u), in.text + (b[-1] + 1u), in.text + (c[-1] + 1u),
                                 in.text + (d[-1] + 1u));
        __m256i tail = load_four(in.text + *a - 8, in.text + *b - 8, in.text + *c - 8, in.text + *d - 8);

        /* A true lane is -1, so adding it takes one character off. */
        __m256i filled = lanes(0);
        if (in.filler) {
            filled = starts_with(head, in.filler);
            head = _mm256_srlv_epi64(head, filled & lanes(8));
        }
        __m256i negative = starts_with(head, '-');
        __m256i length = _mm256_srli_epi64(_mm256_sub_epi32(bounds, _mm256_slli_epi64(bounds, 32)), 32) -
                         lanes(1) + filled + negative;
        __m256i spare = lanes(8) - length;
        __m256i bytes =
            (tail ^ _mm256_set1_epi8('0')) & _mm256_sllv_epi64(lanes(-1), _mm256_slli_epi64(spare, 3));
        __m256i marks = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8((char)(in.mark ^ '0')));
        bytes &= ~marks;
        __m256i unit = marks & _mm256_set1_epi8(1),
                before = _mm256_sub_epi64(unit, lanes(1)) & ~is_zero(unit);
        /* Not 1 to 8 characters; a byte above 9; a second mark; a mark at the very end. */
        __m256i faults = (spare & lanes(~7)) | _mm256_subs_epu8(bytes, _mm256_set1_epi8(9)) |
                         (unit & before) | _mm256_srli_epi64(marks, 56);
        done |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(is_zero(faults))) << row;

        /* Read as digits, a 1 in the mark's place is the power of ten to divide by. */
        __m256d digits = join_digits((bytes & ~before) | _mm256_slli_epi64(bytes & before, 8));
        __m256d value = _mm256_div_pd(digits, _mm256_max_pd(join_digits(unit), _mm256_set1_pd(1)));
        _mm256_storeu_pd(cells + row,
                         _mm256_or_pd(value, _mm256_castsi256_pd(_mm256_slli_epi64(negative, 63))));
    }
    return done;
}
#endif
