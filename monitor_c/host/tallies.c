#include "tallies.h"

#include <stdlib.h>

#include "detail/words.h"

mltl_tallies *mltl_tallies_new(uint32_t count, uint64_t max_intervals) {
    mltl_tallies *tallies = malloc(sizeof *tallies);
    mltl_tally *each = calloc((size_t)count + 1, sizeof *each);
    if (!tallies || !each) {
        free(tallies);
        free(each);
        return NULL;
    }
    *tallies = (mltl_tallies){each, count,
                              2 * (max_intervals < MLTL_MAX_STEPS ? max_intervals : MLTL_MAX_STEPS), false};
    return tallies;
}

void mltl_tallies_free(mltl_tallies *tallies) {
    for (uint32_t id = 0; id < tallies->count; id++) free(tallies->of[id].edges.items);
    free(tallies->of);
    free(tallies);
}

/* Bit i of `changes` says that the verdict changes on step `first + i`. */
static void note_edges(mltl_tallies *tallies, mltl_list *edges, uint64_t first, mltl_word changes) {
    if (!changes || edges->count == tallies->max_edges || tallies->out_of_memory) return;
    tallies->out_of_memory = !mltl_list_reserve(edges, mltl_count_bits(changes));
    for (; changes && edges->count < tallies->max_edges && !tallies->out_of_memory; changes &= changes - 1)
        edges->items[edges->count++] = first + mltl_lowest_bit(changes);
}

/* Takes the steps from `first` that `used` marks, of which those in `violations` are false. */
static inline void take_word(mltl_tallies *tallies, mltl_tally *tally, uint64_t first, mltl_word violations,
                             mltl_word used) {
    violations &= used;
    if (!violations && !tally->violated) return;
    mltl_word changes = mltl_changes(violations, tally->violated) & used;
    if (!tally->false_steps) tally->first_violation = first + mltl_lowest_bit(violations);
    tally->false_steps += mltl_count_bits(violations);
    tally->intervals += mltl_count_bits(changes & violations);
    tally->violated = violations > used >> 1;
    note_edges(tallies, &tally->edges, first, changes);
}

void mltl_tallies_take(void *context, const mltl_batch *batch) {
    mltl_tallies *tallies = context;
    mltl_tally *tally = &tallies->of[batch->id];
    if (batch->bits) {
        for (uint64_t at = 0; at < batch->count; at += MLTL_WORD_BITS)
            take_word(tallies, tally, batch->first + at, ~batch->bits[at / MLTL_WORD_BITS],
                      mltl_used_bits(batch->count - at));
    } else {
        take_word(tallies, tally, batch->first, !batch->value, 1);
        if (!batch->value) tally->false_steps += batch->count - 1;
    }
    tally->decided += batch->count;
}
