/* The second half of the quick path: reading outlined rows a column at a time, so that unused columns cost
 * nothing and each loop meets cells of one kind. It reports nothing: a bad row is left to careful.c. */
#include "numbers.h"
#include "state.h"

#define ONES UINT64_C(0x0101010101010101)

/* Of 8 bytes from which '0' has been taken away, the lowest bit of each that was no digit. */
static inline uint64_t find_non_digits(uint64_t bytes) {
    return (((bytes & ONES * 0x7F) + ONES * (0x80 - 10)) | bytes) >> 7 & ONES;
}

/* The last `length` of 8 such bytes are the text, and the others are zero digits. */
static inline uint64_t load_digits(const char *at, size_t length) {
    return (mltl_load_8(at) ^ ONES * '0') << (64 - 8 * length);
}

/* Joins neighbouring digits, then pairs, then fours. */
static inline uint32_t join_digits(uint64_t bytes) {
    bytes = (bytes * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
    bytes = (bytes * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);
    return (uint32_t)(bytes * (UINT64_C(10000) << 32 | 1) >> 32);
}

/* Appends a stretch of digits to `*value`. False if it holds anything else. */
static inline bool add_digits(const char *at, size_t length, uint64_t *value) {
    while (length) {
        size_t count = length < 8 ? length : 8;
        uint64_t bytes = load_digits(at, count);
        if (find_non_digits(bytes)) return false;
        *value = *value * (uint32_t)mltl_powers_of_ten[count] + join_digits(bytes);
        at += count;
        length -= count;
    }
    return true;
}

static inline bool quick_bool(const char *at, size_t length, uint8_t *cell) {
    *cell = (uint8_t)(*at - '0');
    return length == 1 && *cell < 2;
}

static inline bool quick_int(const char *at, size_t length, int32_t *cell) {
    bool negative = *at == '-';
    uint64_t value = 0;
    length -= negative;
    if (length - 1 >= 10 || !add_digits(at + negative, length, &value) || value > INT32_MAX) return false;
    *cell = negative ? -(int32_t)value : (int32_t)value;
    return true;
}

static bool long_decimal(const char *at, size_t length, char mark, double *value) {
    if (length - 1 > MLTL_MAX_SHORT_DIGITS + 1) return false;
    size_t whole = 0;
    while (mltl_is_digit(at[whole])) whole++;
    size_t decimals = whole < length ? length - whole - 1 : 0;
    if (whole < length && (at[whole] != mark || !decimals)) return false;
    uint64_t digits = 0;
    if (whole + decimals - (*at == '0') > MLTL_MAX_SHORT_DIGITS || !add_digits(at, whole, &digits) ||
        !add_digits(at + whole + 1, decimals, &digits))
        return false;
    *value = mltl_decimal(digits, (unsigned)decimals);
    return true;
}

static inline bool quick_float(const char *at, size_t length, char mark, double *cell) {
    static const double signs[] = {1, -1};
    bool negative = *at == '-';
    at += negative;
    length -= negative;
    if (length - 1 >= 8) {
        if (!long_decimal(at, length, mark, cell)) return false;
        *cell *= signs[negative];
        return true;
    }
    uint64_t bytes = load_digits(at, length), other = find_non_digits(bytes);
    unsigned decimals = 0;
    if (other) {
        unsigned place = mltl_lowest_bit(other);
        if ((other & (other - 1)) || place == 56 || (char)(bytes >> place) != (mark ^ '0')) return false;
        decimals = 7 - place / 8;
        bytes = (bytes & (other - 1)) << 8 | (bytes & -(other << 8));
    }
    *cell = mltl_decimal(join_digits(bytes), decimals) * signs[negative];
    return true;
}

static inline __attribute__((always_inline)) bool quick_cell(mltl_type type, const char *at, size_t length,
                                                             char mark, void *cells, size_t row) {
    return type == MLTL_BOOL  ? quick_bool(at, length, (uint8_t *)cells + row)
           : type == MLTL_INT ? quick_int(at, length, (int32_t *)cells + row)
                              : quick_float(at, length, mark, (double *)cells + row);
}

/* Until a decimal mark is known, a digit stands in for it, and so matches none. */
static char mark_of(const mltl_reader *reader) { return reader->mark ? reader->mark : '0'; }

/* For quotes, padding, words, exponents and held values, which need not slow down the other cells. */
static __attribute__((noinline)) bool store_slowly(mltl_reader *reader, uint32_t signal, size_t row,
                                                   const char *at, const char *end) {
    if (end - at > 2 && *at == '"' && end[-1] == '"' &&
        quick_cell(reader->signals[signal].type, at + 1, (size_t)(end - at - 2), mark_of(reader),
                   reader->rows.columns[signal], row))
        return true;
    mltl_scanner scanner = mltl_scan(at < end ? at : end, end, reader->separator);
    mltl_text cell;
    mltl_next_cell(&scanner, &cell);
    /* Whether a blank line is a row depends on what follows it. */
    if (cell.length == 0 && reader->width == 1) return false;
    return mltl_store_cell(reader, signal, row, cell, false) == MLTL_CELL_FINE;
}

/* Gives the number of rows before the first bad cell. `type` is a constant wherever this is inlined. */
static inline __attribute__((always_inline)) size_t read_column(mltl_reader *reader, uint32_t signal,
                                                                mltl_type type, size_t rows) {
    uint32_t column = reader->column_of[signal];
    char filler = reader->bare ? 0 : column ? ' ' : '\n';
    const mltl_column_text in = {reader->at, reader->cell_ends + column, reader->width, filler,
                                 mark_of(reader)};
    void *cells = (char *)reader->rows.columns[signal] + reader->rows.count * mltl_cell_bytes(type);
    for (size_t first = 0; first < rows; first += 64) {
        size_t count = rows - first < 64 ? rows - first : 64;
        uint64_t left = UINT64_MAX >> (64 - count);
#ifdef MLTL_SSE2
        if (type == MLTL_FLOAT && reader->mark && __builtin_cpu_supports("avx2"))
            left &= ~mltl_avx2_floats(&in, first, count, (double *)cells + first);
#endif
        for (; left; left &= left - 1) {
            size_t row = first + mltl_lowest_bit(left);
            const uint32_t *end = in.ends + row * in.stride;
            const char *at = in.text + (end[-1] + 1u);
            if (filler && *at == filler) at++;
            size_t length = (size_t)(in.text + *end - at);
            if (!quick_cell(type, at, length, in.mark, cells, row) &&
                !store_slowly(reader, signal, reader->rows.count + row, at, in.text + *end))
                return row;
        }
    }
    return rows;
}

size_t mltl_read_clean_rows(mltl_reader *reader, size_t limit) {
    size_t rows = mltl_outline_rows(reader, limit);
    for (uint32_t signal = 0; signal < reader->signal_count && rows; signal++) {
        switch (reader->signals[signal].type) {
        case MLTL_BOOL: rows = read_column(reader, signal, MLTL_BOOL, rows); break;
        case MLTL_INT: rows = read_column(reader, signal, MLTL_INT, rows); break;
        case MLTL_FLOAT: rows = read_column(reader, signal, MLTL_FLOAT, rows); break;
        }
    }
    if (rows) reader->at = mltl_next_line(reader->at + reader->line_ends[rows - 1], reader->end);
    return rows;
}
