#include "bits.h"

#include <stdlib.h>
#include <string.h>

#include "detail/words.h"
#include "vector/kernels.h"

/* A batch may begin and end inside a word, and then writes one more. */
size_t mltl_bits_room(uint64_t steps) { return (size_t)(steps / 64) + 3; }

mltl_bits *mltl_bits_new(uint32_t count, uint64_t max_steps, uint64_t *room) {
    mltl_bits *bits = malloc(sizeof *bits);
    mltl_packed *each = calloc((size_t)count + 1, sizeof *each);
    if (!bits || !each) {
        free(bits);
        free(each);
        return NULL;
    }
    *bits = (mltl_bits){each, count, max_steps, room != NULL, false, false};
    size_t words = mltl_bits_room(max_steps);
    for (uint32_t id = 0; room && id < count; id++) each[id].words = (mltl_list){room + id * words, 0, words};
    return bits;
}

void mltl_bits_free(mltl_bits *bits) {
    for (uint32_t id = 0; id < bits->count && !bits->borrowed; id++) free(bits->of[id].words.items);
    free(bits->of);
    free(bits);
}

/* The batch's 64 steps from 64 * index on; any past its end are arbitrary. */
static inline uint64_t steps_at(const mltl_batch *batch, size_t index) {
    if (!batch->bits) return batch->value ? UINT64_MAX : 0;
    if (MLTL_WORD_BITS == 64) return batch->bits[index];
    uint64_t upper = batch->count > 64 * (uint64_t)index + 32 ? batch->bits[2 * index + 1] : 0;
    return upper << 32 | batch->bits[2 * index];
}

void mltl_bits_take(void *context, const mltl_batch *given) {
    mltl_bits *bits = context;
    const mltl_batch batch = *given;
    mltl_packed *packed = &bits->of[batch.id];
    bits->too_long |= batch.count > bits->max_steps - packed->decided;
    if (bits->too_long || bits->out_of_memory) return;
    size_t count = (size_t)((batch.count + 63) / 64);
    if (!mltl_list_reserve(&packed->words, count + 1)) {
        bits->out_of_memory = true;
        return;
    }
    /* The list's count leaves out the word that is still being filled. */
    uint64_t *out = packed->words.items + packed->words.count;
    unsigned shift = packed->decided % 64;
    uint64_t carried = shift ? *out & ((UINT64_C(1) << shift) - 1) : 0;
    const mltl_kernels *kernels = batch.bits && count > MLTL_VECTOR_WORDS ? mltl_best_kernels() : NULL;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = steps_at(&batch, i);
        out[i] = carried | word << shift;
        if (kernels) { /* the other words at once */
            kernels->streams.copy((mltl_word *)out + 1, batch.bits + (shift == 0), count - 1, (64 - shift) % 64, 0);
            i = count - 1;
            word = steps_at(&batch, i);
        }
        carried = word >> 1 >> (63 - shift);
    }
    out[count] = carried;
    packed->decided += batch.count;
    packed->words.count = (size_t)(packed->decided / 64);
}

#define BYTES_1(n)                                                                                           \
    {(n) & 1, (n) >> 1 & 1, (n) >> 2 & 1, (n) >> 3 & 1, (n) >> 4 & 1, (n) >> 5 & 1, (n) >> 6 & 1, (n) >> 7}
#define BYTES_4(n) BYTES_1(n), BYTES_1((n) + 1), BYTES_1((n) + 2), BYTES_1((n) + 3)
#define BYTES_16(n) BYTES_4(n), BYTES_4((n) + 4), BYTES_4((n) + 8), BYTES_4((n) + 12)
#define BYTES_64(n) BYTES_16(n), BYTES_16((n) + 16), BYTES_16((n) + 32), BYTES_16((n) + 48)

void mltl_bits_unpack(const mltl_packed *packed, uint8_t *bytes) {
    static const uint8_t spread[256][8] = {BYTES_64(0), BYTES_64(64), BYTES_64(128), BYTES_64(192)};
    const uint64_t *words = packed->words.items;
    size_t count = packed->words.count;
    const mltl_kernels *kernels = mltl_best_kernels();
    if (kernels) kernels->unpack(bytes, (const mltl_word *)words, count);
    for (size_t i = 0; i < count && !kernels; i++)
        for (unsigned at = 0; at < 64; at += 8) memcpy(bytes + 64 * i + at, spread[words[i] >> at & 0xFF], 8);
    for (unsigned at = 0; at < packed->decided % 64; at++) bytes[64 * count + at] = words[count] >> at & 1;
}
