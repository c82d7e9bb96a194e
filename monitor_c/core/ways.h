/* The ways in which a stream takes a row that is one step. The loader chooses one for each stream.
 *
 * A prompt stream has no future operator or count below it, so it decides each step on that step's own row. */
#ifndef MLTL_WAYS_H
#define MLTL_WAYS_H

#include "arena.h"

typedef enum mltl_way {
    /* These are prompt themselves. */
    MLTL_WAY_ATOM,
    MLTL_WAY_AND,
    MLTL_WAY_ONCE,       /* with a lower bound of 0, like the next */
    MLTL_WAY_SINCE,
    MLTL_WAY_XOR,
    MLTL_WAY_ONCE_BACK,  /* with a lower bound above 0, like the next */
    MLTL_WAY_SINCE_BACK,
    /* These may lag. */
    MLTL_WAY_FINALLY,
    MLTL_WAY_UNTIL,
    MLTL_WAY_LAGGING_AND,
    MLTL_WAY_GENERAL
} mltl_way;

#define MLTL_LAST_PROMPT_WAY MLTL_WAY_SINCE_BACK

/* What a stream must see to besides its new value. */
#define MLTL_REPORTED 1u /* it is some requirement's verdict */
#define MLTL_HELD 2u     /* some reader may still need its earlier steps */

/* Sets `way`, `duties` and `unbounded` in each stream of a monitor that has just been laid out. */
void mltl_choose_ways(const uint8_t *code, mltl_stream *streams);

#endif
