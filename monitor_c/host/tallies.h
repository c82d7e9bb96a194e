/* A sink that counts verdicts, and notes where the earliest violations begin and end. */
#ifndef MLTL_TALLIES_H
#define MLTL_TALLIES_H

#include "list.h"
#include "mltl_block.h"

typedef struct mltl_tally {
    uint64_t decided, false_steps;
    uint64_t first_violation; /* if there are false steps */
    uint64_t intervals;       /* stretches of false steps */
    mltl_list edges;          /* in turn, the step on which a stretch begins and the step after it */
    bool violated;            /* on the last decided step */
} mltl_tally;

typedef struct mltl_tallies {
    mltl_tally *of; /* each id */
    uint32_t count;
    uint64_t max_edges;
    bool out_of_memory;
} mltl_tallies;

/* Keeps the edges of at most `max_intervals` stretches for each id. NULL if memory runs out. */
mltl_tallies *mltl_tallies_new(uint32_t count, uint64_t max_intervals);
void mltl_tallies_free(mltl_tallies *tallies);
void mltl_tallies_take(void *tallies, const mltl_batch *batch);

#endif
