/* The heap memory behind a monitor's queue streams. queue.c says how they work. */
#ifndef MLTL_DETAIL_QUEUE_H
#define MLTL_DETAIL_QUEUE_H

#include "../../core/operators.h"

typedef struct mltl_piece {
    struct mltl_piece *next;
    uint64_t count; /* steps */
    bool packed;    /* they are `bits`; otherwise all have `value` */
    bool value;
    mltl_word bits[];
} mltl_piece;

/* The steps from a queue stream's `decided` up to its operand's. */
typedef struct mltl_queue {
    mltl_piece *first, *last;
    uint64_t passed; /* steps of the first piece that are in the ring already */
} mltl_queue;

typedef struct mltl_queues {
    mltl_host host; /* first, so that the monitor's pointer to it leads here */
    uint32_t count;
    mltl_queue of[]; /* for each stream */
} mltl_queues;

/* NULL if memory runs out. Attach its `host` to the monitor of `code`. */
mltl_queues *mltl_queues_new(const uint8_t *code);
void mltl_queues_free(mltl_queues *queues);

/* The length and value of the run that starts `from` steps into a piece. */
uint64_t mltl_piece_run(const mltl_piece *piece, uint64_t from, bool *value);

#endif
