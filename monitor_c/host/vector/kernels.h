/* The vector kernels that this processor can run, chosen at run time. */
#ifndef MLTL_VECTOR_KERNELS_H
#define MLTL_VECTOR_KERNELS_H

#include "../../core/host.h"

typedef struct mltl_kernels {
    mltl_vectors streams;
    /* Between a byte for each step, true unless 0, and a bit for each. Both take whole words of 64 steps. */
    void (*pack)(mltl_word *words, const uint8_t *bytes, size_t count);
    void (*unpack)(uint8_t *bytes, const mltl_word *words, size_t count);
} mltl_kernels;

/* NULL where there are none, or with -DMLTL_PORTABLE: the callers' own loops then do the work. */
const mltl_kernels *mltl_best_kernels(void);

#endif
