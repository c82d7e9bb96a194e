/* The first half of the quick path: finding where the cells of plain rows end, 64 bytes at a time.
 *
 * Nothing here checks for the end of the buffer, since the quote that stands there stops the scan. */
#include "state.h"

typedef struct masks {
    uint64_t separators, returns, feeds, quotes;
} masks;

static inline masks classify(const char *text, char separator) {
    masks found = {0, 0, 0, 0};
    for (unsigned at = 0; at < 64; at += 16) {
        found.separators |= (uint64_t)mltl_match_16(text + at, separator) << at;
        found.returns |= (uint64_t)mltl_match_16(text + at, '\r') << at;
        found.feeds |= (uint64_t)mltl_match_16(text + at, '\n') << at;
        found.quotes |= (uint64_t)mltl_match_16(text + at, '"') << at;
    }
    return found;
}

/* Writes in groups, past the last true entry, so that the loop's end is easy to predict. */
static inline uint32_t *list_bits(uint32_t *out, uint32_t base, uint64_t bits, unsigned group) {
    uint32_t *end = out + mltl_count_bits(bits);
    for (; out < end; out += group)
        for (unsigned i = 0; i < group; i++, bits &= bits - 1)
            out[i] = base + mltl_lowest_bit(bits | UINT64_C(1) << 63);
    return end;
}

/* It may be a comment, or an `@T` row. */
static inline bool starts_oddly(const mltl_reader *reader, const char *row) {
    if (*row == ' ' || *row == '\t') row = mltl_skip_padding(row, reader->end, reader->separator);
    return *row == '#' || *row == '@';
}

static inline __attribute__((always_inline)) size_t outline(mltl_reader *reader, size_t limit) {
    const char *text = reader->at;
    size_t width = reader->width;
    if (starts_oddly(reader, text)) return 0;
    uint32_t *cell_ends = reader->cell_ends, *cell = cell_ends, *line = reader->line_ends;
    uint64_t after_return = 0, quotes = 0;
    for (uint32_t at = 0; !quotes && cell < cell_ends + limit * width; at += 64) {
        masks found = classify(text + at, reader->separator);
        quotes = found.quotes;
        uint64_t plain = quotes ^ (quotes - 1);
        uint64_t lines = (found.returns | (found.feeds & ~(found.returns << 1 | after_return))) & plain;
        after_return = found.returns >> 63;
        cell = list_bits(cell, at, (found.separators & plain) | lines, 4);
        line = list_bits(line, at, lines, 2);
    }

    size_t rows = 0, lines = (size_t)(line - reader->line_ends), full = (size_t)(cell - cell_ends) / width;
    if (limit > lines) limit = lines;
    if (limit > full) limit = full;
    while (rows < limit && cell_ends[(rows + 1) * width - 1] == reader->line_ends[rows]) {
        const char *next = text + reader->line_ends[rows] + 1;
        if (next[-1] == '\r') {
            /* Its line feed may be yet to come. */
            if (next == reader->end) break;
            next += *next == '\n';
        }
        rows++;
        if (starts_oddly(reader, next)) break;
    }
    return rows;
}

#ifdef MLTL_SSE2
/* The same code, compiled with the instructions that count and clear bits. */
__attribute__((target("avx2,bmi,popcnt"))) static size_t outline_with_avx2(mltl_reader *reader,
                                                                           size_t limit) {
    return outline(reader, limit);
}
#endif

size_t mltl_outline_rows(mltl_reader *reader, size_t limit) {
#ifdef MLTL_SSE2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return outline_with_avx2(reader, limit);
#endif
    return outline(reader, limit);
}
