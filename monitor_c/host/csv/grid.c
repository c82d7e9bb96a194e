/* The quickest path, for rows like 0,1,1,0 that differ from each other only in those digits.
 *
 * Each cell is then at a fixed distance from the one above it, so nothing is left to parse. With
 * every 1 read as 0, the text repeats with the period of one row:
 *
 *   text        0 , 1 \n 1 , 1 \n 1 , 2 \n
 *   form        0 , 0 \n 0 , 0 \n 0 , 2 \n
 *   ^ above              0 0 0 0  0 0 2 0       two rows are good; a cell's value is its lowest bit */
#include "state.h"

enum { CHUNK = 64 /* bytes that are compared without a branch */ };

/* The length of a row of that form with its line end, or 0. Notes each column's place in `reader->cells`. */
static size_t measure_model(mltl_reader *reader) {
    const char *at = reader->at;
    for (uint32_t column = 0; column < reader->width; column++) {
        if (column && *at++ != reader->separator) return 0;
        while (*at == ' ') at++;
        if (*at != '0' && *at != '1') return 0;
        reader->cells[column].text = at++;
    }
    /* Rows that end in a lone return are left out: a line feed may follow the last of them. */
    if (*at == '\r') at++;
    return *at == '\n' ? (size_t)(at + 1 - reader->at) : 0;
}

static inline uint8_t form(char byte) { return (uint8_t)(byte - (byte == '1')); }

/* How many bytes from `text` on, up to `size`, have the form of the byte that is `period` before them. */
static size_t count_repeating(const char *text, size_t size, size_t period) {
    const char *above = text - period;
    size_t count = 0;
    for (; count + CHUNK <= size; count += CHUNK) {
        uint8_t differences = 0;
        for (size_t i = 0; i < CHUNK; i++) differences |= form(text[count + i]) ^ form(above[count + i]);
        if (differences) break;
    }
    while (count < size && form(text[count]) == form(above[count])) count++;
    return count;
}

size_t mltl_read_grid_rows(mltl_reader *reader, size_t limit) {
    size_t length = measure_model(reader);
    if (!length) return 0;
    size_t rows = (size_t)(reader->end - reader->at) / length;
    if (rows > limit) rows = limit;
    rows = 1 + count_repeating(reader->at + length, (rows - 1) * length, length) / length;
    for (uint32_t signal = 0; signal < reader->signal_count; signal++) {
        const char *digit = reader->cells[reader->column_of[signal]].text;
        uint8_t *column = (uint8_t *)reader->rows.columns[signal] + reader->rows.count;
#pragma GCC unroll 8
        for (size_t row = 0; row < rows; row++) column[row] = digit[row * length] & 1;
    }
    reader->at += rows * length;
    return rows;
}
