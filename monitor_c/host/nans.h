/* Counts the steps on which each input is NaN, which makes comparisons false without a sign of it. */
#ifndef MLTL_NANS_H
#define MLTL_NANS_H

#include "mltl_names.h"

typedef struct mltl_nans {
    uint64_t steps;
    uint64_t first; /* if there are any */
} mltl_nans;

/* Takes in `rows` cells of one input, the first at `step` and each holding for `span` steps. */
void mltl_nans_note(mltl_nans *nans, mltl_type type, const void *cells, size_t rows, uint64_t step, uint64_t span);

#endif
