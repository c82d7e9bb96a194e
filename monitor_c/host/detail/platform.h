/* The compiler extensions that the host layer uses, for GCC, Clang and MSVC. */
#ifndef MLTL_DETAIL_PLATFORM_H
#define MLTL_DETAIL_PLATFORM_H

#include <stdint.h>

/* Not on Windows, where GCC does not align the stack for AVX2 and MSVC has no way to pick code at run time. */
#if defined(__GNUC__) && defined(__SSE2__) && !defined(_WIN32) && !defined(MLTL_PORTABLE)
#define MLTL_SSE2
#endif

#ifdef __GNUC__
#define MLTL_ALWAYS_INLINE inline __attribute__((always_inline))
#define MLTL_NEVER_INLINE __attribute__((noinline))
#define MLTL_NO_RETURN __attribute__((noreturn))
static inline unsigned mltl_lowest_bit(uint64_t word) { return (unsigned)__builtin_ctzll(word); }
static inline unsigned mltl_highest_bit(uint64_t word) { return 63u - (unsigned)__builtin_clzll(word); }
#else
#define MLTL_ALWAYS_INLINE __forceinline
#define MLTL_NEVER_INLINE __declspec(noinline)
#define MLTL_NO_RETURN __declspec(noreturn)
#include <intrin.h>
static inline unsigned mltl_lowest_bit(uint64_t word) {
    unsigned long place;
    _BitScanForward64(&place, word);
    return (unsigned)place;
}
static inline unsigned mltl_highest_bit(uint64_t word) {
    unsigned long place;
    _BitScanReverse64(&place, word);
    return (unsigned)place;
}
#endif

/* Has a function's arguments checked against its format. mingw has two printfs, and names the one in use. */
#if defined(__MINGW32__)
#include <stdio.h>
#define MLTL_FORMATS(text, first) __attribute__((format(__MINGW_PRINTF_FORMAT, text, first)))
#elif defined(__GNUC__)
#define MLTL_FORMATS(text, first) __attribute__((format(printf, text, first)))
#else
#define MLTL_FORMATS(text, first)
#endif

#endif
