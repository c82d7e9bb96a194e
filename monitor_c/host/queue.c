/* A queue stream repeats its operand for one reader that may wait without a bound. It takes in all that the operand
 * decides at once, keeps it on the heap, and passes it on as its own ring has room.
 *
 *     operand --> first piece ... last piece --> ring --> reader
 *
 * A piece is a block of packed steps or one run, so a row that spans billions of steps takes one small piece. */
#include "detail/queue.h"

#include <stdlib.h>

static void drop_first(mltl_queue *queue) {
    mltl_piece *piece = queue->first;
    queue->first = piece->next;
    if (!queue->first) queue->last = NULL;
    queue->passed = 0;
    free(piece);
}

/* The bits get a spare word, since a read that starts inside one word also takes the next. */
static mltl_piece *add_piece(mltl_queue *queue, uint64_t count, bool packed) {
    const size_t words = packed ? mltl_words_for((uint32_t)count) + 1u : 0;
    mltl_piece *piece = calloc(1, sizeof *piece + words * sizeof(mltl_word));
    if (!piece) return NULL;
    piece->count = count;
    piece->packed = packed;
    *(queue->last ? &queue->last->next : &queue->first) = piece;
    return queue->last = piece;
}

/* Takes at least one step of the operand from `step` on. Returns how many, or 0 if memory runs out. */
static uint64_t take_in(const mltl_sweep *sweep, mltl_queue *queue, const mltl_operand *operand, uint64_t step) {
    const uint64_t known = mltl_available(operand, step);
    const bool value = mltl_value(operand, step);
    const uint64_t run = mltl_run_length(operand, step, known, value);
    if (run < known && run < MLTL_WORD) {
        const uint32_t count = mltl_at_most(operand->stream->stored - step, sweep->scratch_steps);
        mltl_piece *piece = add_piece(queue, count, true);
        if (piece) mltl_read(sweep, operand, step, count, piece->bits);
        return piece ? count : 0;
    }
    if (!queue->last || queue->last->packed || queue->last->value != value) {
        if (!add_piece(queue, 0, false)) return 0;
        queue->last->value = value;
    }
    queue->last->count += run;
    return run;
}

uint64_t mltl_piece_run(const mltl_piece *piece, uint64_t from, bool *value) {
    *value = piece->packed ? mltl_bit(piece->bits, (uint32_t)from) : piece->value;
    for (uint64_t step = from; piece->packed && step < piece->count; step += MLTL_WORD - step % MLTL_WORD) {
        const mltl_word others = (piece->bits[step / MLTL_WORD] ^ mltl_spread(*value)) >> step % MLTL_WORD;
        if (others) return mltl_min(step + mltl_lowest(others), piece->count) - from;
    }
    return piece->count - from;
}

/* Passes on some of the first piece. Returns how many steps, or 0 if the ring is full. */
static uint64_t pass_on(mltl_sweep *sweep, const mltl_queue *queue, mltl_stream *out) {
    const mltl_piece *piece = queue->first;
    const uint32_t count = piece->packed ? mltl_room(sweep, out, piece->count - queue->passed) : 0;
    if (count) {
        const mltl_word *in = piece->bits + queue->passed / MLTL_WORD;
        for (uint32_t i = 0; i < mltl_words_for(count); i++)
            sweep->scratch[0][i] = mltl_straddle(in[i], in[i + 1u], (uint32_t)(queue->passed % MLTL_WORD));
        mltl_append(sweep, out, sweep->scratch[0], count);
        return count;
    }
    /* Even a full ring can lengthen its closing run, which U needs in order to search ahead of its left operand. */
    bool value;
    const uint64_t run = mltl_piece_run(piece, queue->passed, &value);
    return mltl_append_run(sweep, out, value, run) ? run : 0;
}

static void run_queue(mltl_sweep *sweep, const mltl_node *node) {
    mltl_queues *queues = (mltl_queues *)sweep->host;
    mltl_queue *queue = queues->of + (node->out - sweep->streams);
    uint64_t *taken = &node->out->state.queue.taken, count;
    while (*taken == 0 && queue->first) drop_first(queue); /* left from before a reset */

    for (; *taken < node->q.stream->decided; *taken += count) {
        if ((count = take_in(sweep, queue, &node->q, *taken)) == 0) {
            sweep->stalled = queues->host.out_of_memory = true;
            break;
        }
    }
    mltl_hold(&node->q, *taken);

    /* A full ring here is no fault: the reader may simply be waiting. */
    const bool blocked = sweep->blocked;
    while (queue->first && (count = pass_on(sweep, queue, node->out)) != 0)
        if ((queue->passed += count) == queue->first->count) drop_first(queue);
    sweep->blocked = blocked;
    sweep->queued |= queue->first != NULL;
}

mltl_queues *mltl_queues_new(const uint8_t *code) {
    const uint32_t streams = mltl_field(code, MLTL_STREAMS);
    mltl_queues *queues = calloc(1, sizeof *queues + streams * sizeof *queues->of);
    if (!queues) return NULL;
    queues->host.run_queue = run_queue;
    queues->count = streams;
    return queues;
}

void mltl_queues_free(mltl_queues *queues) {
    for (uint32_t i = 0; queues && i < queues->count; i++)
        while (queues->of[i].first) drop_first(queues->of + i);
    free(queues);
}
