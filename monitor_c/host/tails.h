/* What is already certain about the steps that a monitor has left undecided.
 *
 * Verdicts come in order, so one open step holds back all later ones. At the end of a trace this judges those
 * steps again, by the same operator rules but each step on its own. It needs only what the monitor holds
 * anyway, so it costs nothing until then. */
#ifndef MLTL_TAILS_H
#define MLTL_TAILS_H

#include "list.h"
#include "mltl_block.h"

/* Each list holds, in turn, the step on which a stretch begins and the step after it. */
typedef struct mltl_tail {
    mltl_list false_edges; /* the undecided steps that are false whatever follows */
    mltl_list true_edges;
} mltl_tail;

typedef struct mltl_tails {
    mltl_tail *of; /* each id */
    uint32_t count;
} mltl_tails;

/* Leaves the monitor as it is, which must have taken all its rows with MLTL_OK. NULL if memory runs out. */
mltl_tails *mltl_tails_new(mltl_monitor *monitor);
void mltl_tails_free(mltl_tails *tails);

#endif
