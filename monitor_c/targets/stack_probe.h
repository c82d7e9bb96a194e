/* Measures how deep a call goes into the stack of an emulated board. */
#ifndef MLTL_STACK_PROBE_H
#define MLTL_STACK_PROBE_H

#include <stdbool.h>
#include <stdint.h>

#define MLTL_STACK_PROBE_WORDS 1024
#define MLTL_STACK_PAINT 0xA5C3A5C3u

/* Paints the unused stack, or finds how far the paint has been overwritten. */
static inline __attribute__((always_inline)) uint32_t mltl_probe_stack(bool paint) {
    volatile uint32_t *top;
    uint32_t used = MLTL_STACK_PROBE_WORDS;
    __asm__ volatile(
#ifdef __riscv
        "mv %0, sp"
#else
        "mov %0, sp"
#endif
        : "=r"(top));
    for (; used && (paint || *(top - used) == MLTL_STACK_PAINT); used--) *(top - used) = MLTL_STACK_PAINT;
    return used * 4u;
}

#endif
