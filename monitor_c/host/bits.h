/* A sink that keeps every verdict, as one bit. */
#ifndef MLTL_BITS_H
#define MLTL_BITS_H

#include "list.h"
#include "mltl_block.h"

typedef struct mltl_packed {
    mltl_list words; /* step i is bit i % 64 of item i / 64 */
    uint64_t decided;
} mltl_packed;

typedef struct mltl_bits {
    mltl_packed *of; /* each id */
    uint32_t count;
    uint64_t max_steps;
    bool borrowed;
    bool too_long, out_of_memory; /* after either, nothing more is kept */
} mltl_bits;

/* The words for one id. */
size_t mltl_bits_room(uint64_t steps);

/* `room` is NULL for lists that grow, or else borrowed memory with mltl_bits_room(max_steps) words for each
 * id. NULL if memory runs out. */
mltl_bits *mltl_bits_new(uint32_t count, uint64_t max_steps, uint64_t *room);
void mltl_bits_free(mltl_bits *bits);
void mltl_bits_take(void *bits, const mltl_batch *batch);

/* Writes 0 or 1 for each decided step. */
void mltl_bits_unpack(const mltl_packed *packed, uint8_t *bytes);

#endif
