/* The "did you mean" of the reader's messages. The standalone monitor has no Python, so this repeats the rule
 * of common/suggestions.py, and a test holds the two together. */
#ifndef MLTL_CSV_NEAREST_H
#define MLTL_CSV_NEAREST_H

#include "reader.h"

enum { MLTL_MOST_LISTED = 3 };

/* The nearest of the candidates that were offered, the nearest first. Start with {.word = word}. */
typedef struct mltl_nearest {
    mltl_text word;
    size_t count;
    mltl_text names[MLTL_MOST_LISTED];
    double nearness[MLTL_MOST_LISTED]; /* 1 for the same letters, 0 for none in common */
} mltl_nearest;

void mltl_offer_name(mltl_nearest *nearest, mltl_text candidate);

/* How many of the names are about as near as the first, and at least as near as `cutoff`. */
size_t mltl_count_near(const mltl_nearest *nearest, double cutoff);

#endif
