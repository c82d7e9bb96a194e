/* A stream is the decided steps of one subformula, kept until its readers have passed them.
 *
 * Steps from `needed` up to `stored` are bits in a ring. Steps from there up to `decided` repeat the last
 * value and take no room, so a run of any length costs one bit. A writer whose ring is full stops, and
 * goes on in the next sweep, after the readers have run: no ring has to hold a whole burst. */
#ifndef MLTL_STREAM_H
#define MLTL_STREAM_H

#include "bits.h"

#define MLTL_SCRATCH_BUFFERS 2u

typedef struct mltl_stream {
    uint64_t decided;
    uint64_t stored;
    uint64_t needed;  /* the earliest step that some reader has yet to pass; at most `decided` */
    uint64_t cursor;  /* for the operator's own use */
    uint64_t horizon; /* likewise */
    uint32_t ring_distance; /* in bytes, from this struct */
    uint32_t ring_words;
    uint32_t head; /* the ring word of step `stored`; a step is always bit step % MLTL_WORD of its word */
    bool last;
} mltl_stream;

typedef struct mltl_operand {
    mltl_stream *stream;
    bool negated;
} mltl_operand;

/* What the operators of one sweep over the streams share. */
typedef struct mltl_sweep {
    uint64_t steps; /* fed so far; no stream goes past them */
    mltl_stream *streams;
    mltl_word *scratch[MLTL_SCRATCH_BUFFERS];
    uint32_t scratch_steps;
    bool finishing;
    bool blocked; /* some ring was full */
} mltl_sweep;

MLTL_INLINE mltl_operand mltl_operand_of(const mltl_sweep *sweep, uint32_t encoded) {
    mltl_operand operand;
    operand.stream = sweep->streams + encoded / 2u;
    operand.negated = encoded % 2u != 0;
    return operand;
}

/* How many steps are decided from `step` on. */
MLTL_INLINE uint64_t mltl_available(const mltl_operand *operand, uint64_t step) {
    return operand->stream->decided > step ? operand->stream->decided - step : 0;
}

/* Whether all the decided steps from `step` on are known to share one value. */
MLTL_INLINE bool mltl_steady(const mltl_operand *operand, uint64_t step) {
    return step + 1u >= operand->stream->stored;
}

/* Every reader says, in every sweep, from which step it will read next. */
MLTL_INLINE void mltl_hold(const mltl_operand *operand, uint64_t step) {
    if (step < operand->stream->needed) operand->stream->needed = step;
}

/* The readers below take only steps that are decided and still held. */
bool mltl_stored_value(const mltl_stream *stream, uint64_t step);

MLTL_INLINE bool mltl_value(const mltl_operand *operand, uint64_t step) {
    bool value = mltl_steady(operand, step) ? operand->stream->last : mltl_stored_value(operand->stream, step);
    return value != operand->negated;
}

/* Copies `count` steps to bit 0 onwards of `words`; the last word's spare bits are arbitrary. */
void mltl_read(const mltl_operand *operand, uint64_t from, uint32_t count, mltl_word *words);

/* How many steps in a row have `value`, starting at `from` and up to `limit` of them. */
uint64_t mltl_run_length(const mltl_operand *operand, uint64_t from, uint64_t limit, bool value);

/* One past the last true step from `from` up to `end`, or 0 if there is none. */
uint64_t mltl_last_true_end(const mltl_operand *operand, uint64_t from, uint64_t end);

/* How many of `wanted` steps fit in the ring, the scratch buffers and the trace. */
uint32_t mltl_room(mltl_sweep *sweep, const mltl_stream *stream, uint64_t wanted);

/* Appends `count` steps, at least one, for which mltl_room has found room. */
void mltl_append(mltl_stream *stream, const mltl_word *words, uint32_t count);

/* Appends `count` steps of one value, or as many as the trace has. False if the ring is full. */
bool mltl_append_run(mltl_sweep *sweep, mltl_stream *stream, bool value, uint64_t count);

#endif
