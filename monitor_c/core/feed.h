/* The one way in for rows, behind both public interfaces. */
#ifndef MLTL_FEED_H
#define MLTL_FEED_H

#include "arena.h"

/* Who hears the verdicts: `sink` as batches, or `report` as runs. At most one of the two is set. */
typedef struct mltl_listener {
    mltl_batch_fn sink;
    mltl_verdict_fn report;
    void *context;
} mltl_listener;

/* Takes `rows` rows as `steps` steps: one for each row, or many for a single row. No rows finish the trace. */
mltl_status mltl_take_rows(mltl_monitor *monitor, uint32_t rows, uint64_t steps, const mltl_listener *listener);

#endif
