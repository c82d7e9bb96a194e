/* The ring behind a stream. */
#include "stream.h"

#if MLTL_ONE_ROW
/* A name in brackets is the inline function, not the macro that leads here. */
uint64_t mltl_shared_available(const mltl_operand *operand, uint64_t step) { return (mltl_available)(operand, step); }
void mltl_shared_hold(const mltl_operand *operand, uint64_t step) { (mltl_hold)(operand, step); }
bool mltl_shared_value(const mltl_operand *operand, uint64_t step) { return (mltl_value)(operand, step); }
#endif

void mltl_read(const mltl_sweep *sweep, const mltl_operand *operand, uint64_t from, uint32_t count, mltl_word *words) {
    mltl_stream *stream = operand->stream;
    const mltl_word flip = mltl_spread(operand->negated);
    MLTL_ASSERT(count > 0 && from + count <= stream->decided);
    uint32_t in_ring = stream->stored > from ? mltl_at_most(stream->stored - from, count) : 0;
    if (in_ring) {
        const mltl_word *ring = mltl_ring(stream);
        const uint32_t shift = (uint32_t)(from % MLTL_WORD), last = stream->ring_words - 1u;
        uint32_t index = mltl_word_of(stream, from), left = mltl_words_for(in_ring);
        for (mltl_word *out = words; left; index = 0) {
            /* First the words before the ring wraps, then the one that straddles the wrap. */
            const mltl_word *in = ring + index;
            size_t straight = mltl_at_most(last - index, left);
            const mltl_vectors *vectors = mltl_vectors_for(sweep, straight);
            if (vectors) vectors->copy(out, in, straight, shift, flip);
            else for (size_t i = 0; i < straight; i++) out[i] = mltl_straddle(in[i], in[i + 1u], shift) ^ flip;
            out += straight;
            left -= (uint32_t)straight;
            if (left) {
                *out++ = mltl_straddle(ring[last], ring[0], shift) ^ flip;
                left--;
            }
        }
    }
    if (in_ring < count) { /* the rest lies in the closing run */
        const mltl_word repeated = mltl_spread(stream->last) ^ flip, kept = mltl_below(in_ring % MLTL_WORD);
        mltl_word *out = words + in_ring / MLTL_WORD, *end = words + mltl_words_for(count);
        *out = (*out & kept) | (repeated & ~kept);
        while (++out < end) *out = repeated;
    }
}

uint64_t mltl_run_length(const mltl_operand *operand, uint64_t from, uint64_t limit, bool value) {
    mltl_stream *stream = operand->stream;
    const bool wanted = value != operand->negated;
    uint64_t step = from;
    MLTL_ASSERT(limit <= mltl_available(operand, from));
    while (!mltl_steady(operand, step)) {
        if (step - from >= limit) return limit;
        uint32_t shift = (uint32_t)(step % MLTL_WORD);
        mltl_word others = (mltl_ring(stream)[mltl_word_of(stream, step)] ^ mltl_spread(wanted)) >> shift;
        step = mltl_min(step + (others ? mltl_lowest(others) : MLTL_WORD - shift), stream->stored - 1u);
        if (others && !mltl_steady(operand, step)) return mltl_min(step - from, limit);
    }
    return stream->last == wanted ? limit : mltl_min(step - from, limit);
}

uint64_t mltl_last_true_end(const mltl_operand *operand, uint64_t from, uint64_t end) {
    mltl_stream *stream = operand->stream;
    MLTL_ASSERT(from < end && end <= stream->decided);
    if (end >= stream->stored) {
        if (stream->last != operand->negated) return end;
        end = stream->stored;
    }
    while (end > from) {
        uint32_t top = (uint32_t)((end - 1u) % MLTL_WORD);
        mltl_word trues = mltl_ring(stream)[mltl_word_of(stream, end - 1u)] ^ mltl_spread(operand->negated);
        trues &= mltl_through(top);
        end -= top + 1u;
        if (trues) {
            end += mltl_highest(trues) + 1u;
            return end > from ? end : 0;
        }
    }
    return 0;
}

uint32_t mltl_room(mltl_sweep *sweep, const mltl_stream *stream, uint64_t wanted) {
    uint64_t capacity = (uint64_t)stream->ring_words * MLTL_WORD, held = stream->decided - stream->needed;
    MLTL_ASSERT(stream->needed <= stream->decided && stream->decided <= sweep->steps);
    if (held >= capacity) {
        sweep->blocked = true;
        return 0;
    }
    wanted = mltl_min(wanted, sweep->steps - stream->decided);
    return mltl_at_most(mltl_min(wanted, capacity - held), sweep->scratch_steps);
}

/* Stores `count` steps: those of `words` or, if it and `sweep` are NULL, the last value. The rest of the final word is
 * left alone, because it may hold the ring's oldest steps. With words of 8 bits, a shift of 3 and 10 steps:
 *
 *     words         a b c d e f g h   i j
 *     ring before   x x x - - - - -   - - - - - y y y     x: the newest stored steps, y: the oldest
 *     ring after    x x x a b c d e   f g h i j y y y     f g h are carried over from the first word */
static void store(const mltl_sweep *sweep, mltl_stream *stream, const mltl_word *words, uint64_t count) {
    mltl_word *ring = mltl_ring(stream);
    const mltl_word repeated = mltl_spread(stream->last);
    const uint32_t shift = (uint32_t)(stream->stored % MLTL_WORD), ring_words = stream->ring_words;
    const uint32_t whole = (uint32_t)((shift + count) / MLTL_WORD), rest = (uint32_t)((shift + count) % MLTL_WORD);
    uint32_t head = stream->head;
    MLTL_ASSERT(head < ring_words && stream->stored + count - stream->needed <= (uint64_t)ring_words * MLTL_WORD);
    mltl_word carry = ring[head] & mltl_below(shift);
    for (uint32_t i = 0; i < whole; i++) {
        mltl_word word = words ? words[i] : repeated;
        ring[head] = carry | word << shift;
        const uint32_t straight = mltl_at_most(whole - i, ring_words - head) - 1u; /* more words before a wrap */
        const mltl_vectors *vectors = words ? mltl_vectors_for(sweep, straight) : NULL;
        if (vectors) {
            vectors->copy(ring + head + 1u, words + i + (shift == 0), straight, (MLTL_WORD - shift) % MLTL_WORD, 0);
            head += straight;
            i += straight;
            word = words[i];
        }
        carry = word >> 1 >> (MLTL_WORD - 1u - shift);
        if (++head == ring_words) head = 0;
    }
    if (rest > shift) carry |= (words ? words[whole] : repeated) << shift;
    ring[head] ^= (ring[head] ^ carry) & mltl_below(rest);
    stream->head = head;
    stream->stored += count;
}

/* Writes out as much of the closing run as some reader still needs. */
MLTL_INLINE void store_run(mltl_stream *stream) {
    if (stream->stored < stream->needed) stream->stored = stream->needed;
    if (stream->stored < stream->decided) store(NULL, stream, NULL, stream->decided - stream->stored);
}

void mltl_append(const mltl_sweep *sweep, mltl_stream *stream, const mltl_word *words, uint32_t count) {
    MLTL_ASSERT(count > 0);
    store_run(stream);
    store(sweep, stream, words, count);
    stream->decided += count;
    stream->last = mltl_bit(words, count - 1u);
}

/* Decides the next step of a stream that has room, and no closing run. */
MLTL_INLINE void store_step(mltl_stream *stream, bool value) {
    MLTL_ASSERT(stream->stored == stream->decided);
    mltl_word *word = mltl_ring(stream) + stream->head;
    const uint32_t bit = (uint32_t)(stream->stored % MLTL_WORD);
    *word = (*word & ~((mltl_word)1 << bit)) | (mltl_word)value << bit;
    if (bit == MLTL_WORD - 1u && ++stream->head == stream->ring_words) stream->head = 0;
    stream->decided = ++stream->stored;
    stream->last = value;
}

bool mltl_extend(mltl_stream *stream, bool value, uint64_t end) {
    MLTL_ASSERT(end > stream->decided);
    if (value != stream->last) {
        if (stream->decided - stream->needed >= (uint64_t)stream->ring_words * MLTL_WORD) return false;
        store_run(stream);
        store_step(stream, value);
    }
    stream->decided = end;
    return true;
}

bool mltl_append_run(mltl_sweep *sweep, mltl_stream *stream, bool value, uint64_t count) {
    if (mltl_extend(stream, value, mltl_min(stream->decided + count, sweep->steps))) return true;
    sweep->blocked = true;
    return false;
}
