/* Arithmetic on single values, where C's own operator is undefined or would need its library. */
#ifndef MLTL_ARITHMETIC_H
#define MLTL_ARITHMETIC_H

#include <float.h>

#include "bits.h"

/* The x87 rounds to more bits than a double has, and then again, which can change a verdict. */
#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0) && !defined(MLTL_ALLOW_X87)
#error "x87 arithmetic can change a verdict: build with -msse2 -mfpmath=sse, or accept it with -DMLTL_ALLOW_X87"
#endif

/* These let the compiler assume that no value is NaN or infinite, and regroup sums. */
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "-ffast-math, -Ofast and -ffinite-math-only can change a verdict: add -fno-fast-math for the core"
#endif

#define MLTL_SIGN_32 (UINT32_C(1) << 31)
#define MLTL_SIGN_64 (UINT64_C(1) << 63)

/* A processor without double-precision hardware compares doubles far sooner as integers than through its library. */
#ifndef MLTL_COMPARE_BITS
#if (defined(__arm__) && !(defined(__ARM_FP) && __ARM_FP & 8)) || (defined(__riscv) && !defined(__riscv_d))
#define MLTL_COMPARE_BITS 1
#else
#define MLTL_COMPARE_BITS 0
#endif
#endif

/* Whether neither of two doubles, given as bits, is NaN. Only a NaN has a magnitude above that of infinity. */
MLTL_INLINE bool mltl_comparable(uint64_t a, uint64_t b) {
    const uint64_t infinity = UINT64_C(0x7FF) << 52;
    return (a & ~MLTL_SIGN_64) <= infinity && (b & ~MLTL_SIGN_64) <= infinity;
}

/* An integer that sorts as the double does: its magnitude, with its sign. Both zeros give 0. */
MLTL_INLINE int64_t mltl_rank(uint64_t bits) {
    const int64_t magnitude = (int64_t)(bits & ~MLTL_SIGN_64);
    return bits & MLTL_SIGN_64 ? -magnitude : magnitude;
}

/* Each bit from `a` where `condition` has a one, else from `b`. */
MLTL_INLINE mltl_word mltl_blend(mltl_word condition, mltl_word a, mltl_word b) {
    return (condition & a) | (~condition & b);
}

/* Signed integers, held in unsigned ones so that they wrap. A divisor must not be 0. An exponent counts as
 * unsigned: only a TAU that has wrapped can make it negative. */
MLTL_INLINE uint32_t mltl_with_sign_32(uint32_t sign, uint32_t value) { return sign >> 31 ? 0u - value : value; }

MLTL_INLINE uint32_t mltl_magnitude_32(uint32_t value) { return mltl_with_sign_32(value, value); }

MLTL_INLINE uint32_t mltl_quotient_32(uint32_t a, uint32_t b) {
    return mltl_with_sign_32(a ^ b, mltl_magnitude_32(a) / mltl_magnitude_32(b));
}

MLTL_INLINE uint32_t mltl_remainder_32(uint32_t a, uint32_t b) {
    return mltl_with_sign_32(a, mltl_magnitude_32(a) % mltl_magnitude_32(b));
}

MLTL_INLINE uint32_t mltl_power_32(uint32_t base, uint32_t exponent) {
    uint32_t result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1u) result *= base;
    return result;
}

MLTL_INLINE uint32_t mltl_shift_right_32(uint32_t value, uint32_t count) {
    uint32_t sign = 0u - (value >> 31);
    return (value ^ sign) >> count % 32u ^ sign;
}

MLTL_INLINE uint64_t mltl_with_sign_64(uint64_t sign, uint64_t value) { return sign >> 63 ? 0u - value : value; }

MLTL_INLINE uint64_t mltl_magnitude_64(uint64_t value) { return mltl_with_sign_64(value, value); }

MLTL_INLINE uint64_t mltl_quotient_64(uint64_t a, uint64_t b) {
    return mltl_with_sign_64(a ^ b, mltl_magnitude_64(a) / mltl_magnitude_64(b));
}

MLTL_INLINE uint64_t mltl_remainder_64(uint64_t a, uint64_t b) {
    return mltl_with_sign_64(a, mltl_magnitude_64(a) % mltl_magnitude_64(b));
}

MLTL_INLINE uint64_t mltl_power_64(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1u) result *= base;
    return result;
}

MLTL_INLINE uint64_t mltl_shift_right_64(uint64_t value, uint64_t count) {
    uint64_t sign = 0u - (value >> 63);
    return (value ^ sign) >> count % 64u ^ sign;
}

/* Of two floats: NaN if either is, and `a` on a tie. */
#define MLTL_LESSER(a, b) ((b) < (a) || (b) != (b) ? (b) : (a))
#define MLTL_GREATER(a, b) ((a) < (b) || (b) != (b) ? (b) : (a))

/* A float as an integer: rounded towards zero, held within the range, and 0 for NaN. */
#define MLTL_TRUNCATE_32(x) ((x) >= 0x1p31f ? INT32_MAX : (x) > -0x1p31f ? (int32_t)(x) : (x) < 0 ? INT32_MIN : 0)
#define MLTL_TRUNCATE_64(x) ((x) >= 0x1p63f ? INT64_MAX : (x) > -0x1p63f ? (int64_t)(x) : (x) < 0 ? INT64_MIN : 0)

/* A double of 2^52 or more has no fraction. Below that, adding 2^52 rounds the fraction away, and the comparison
 * undoes a rounding upwards. Returning a whole x itself keeps the sign of -0.0. */
MLTL_INLINE double mltl_floor_64(double x) {
    if (!(x < 0x1p52 && -0x1p52 < x)) return x;
    const double offset = x < 0 ? -0x1p52 : 0x1p52;
    const volatile double rounded = x + offset; /* volatile, or an x87 would keep the fraction in its wider register */
    const double whole = rounded - offset;
    return x < whole ? whole - 1 : whole < x ? whole : x;
}

MLTL_INLINE float mltl_floor_32(float x) {
    if (!(x < 0x1p23f && -0x1p23f < x)) return x;
    const float whole = (float)(int32_t)x;
    return x < whole ? whole - 1 : whole < x ? whole : x;
}

#endif
