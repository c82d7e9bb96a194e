/* The quick path for plain rows. It reports nothing: a row that it cannot take is left to careful.c.
 *
 * No loop here checks for the end of the buffer, since the quote that stands there stops each of them. */
#include <stdlib.h>

#include "numbers.h"
#include "state.h"

enum { MAX_INT_DIGITS = 9 /* that cannot overflow */ };

bool mltl_plan_moves(mltl_reader *reader)
{
    if (!reader->signal_count || !reader->width) return true;
    mltl_move *moves = calloc(reader->width, sizeof *moves);
    if (!moves) return false;
    for (uint32_t signal = 0; signal < reader->signal_count; signal++) {
        mltl_move *move = &moves[reader->column_of[signal]];
        if (move->column) { /* two signals share it */
            free(moves);
            return true;
        }
        *move = (mltl_move){(int)reader->signals[signal].type, signal, reader->rows.columns[signal]};
    }
    uint32_t count = 0;
    for (uint32_t column = 0; column < reader->width; column++) {
        if (moves[column].column) moves[count++] = moves[column];
        else if (count && moves[count - 1].kind == MLTL_MOVE_SKIP) moves[count - 1].operand++;
        else moves[count++] = (mltl_move){MLTL_MOVE_SKIP, 1, NULL};
    }
    reader->moves = moves;
    reader->move_count = count;
    return true;
}

/* Each quick reader gives the place where it stopped, which must be the cell's end, or NULL. */

static inline const char *add_digits(const char *at, uint64_t *value)
{
    for (unsigned digit; (digit = (unsigned)(unsigned char)*at - '0') < 10; at++) *value = *value * 10 + digit;
    return at;
}

static inline const char *quick_bool(const char *at, uint8_t *cell)
{
    *cell = (uint8_t)(*at - '0');
    return *cell < 2 ? at + 1 : NULL;
}

static inline const char *quick_int(const char *at, int32_t *cell)
{
    bool negative = *at == '-';
    const char *first = at + negative;
    uint64_t value = 0;
    at = add_digits(first, &value);
    if (at == first || at - first > MAX_INT_DIGITS) return NULL;
    *cell = negative ? -(int32_t)value : (int32_t)value;
    return at;
}

static inline const char *quick_float(const char *at, char mark, double *cell)
{
    bool negative = *at == '-';
    const char *first = at + negative;
    uint64_t digits = 0;
    at = add_digits(first, &digits);
    size_t whole = (size_t)(at - first), decimals = 0;
    if (*at == mark) {
        first = at + 1;
        at = add_digits(first, &digits);
        decimals = (size_t)(at - first);
        if (!decimals) return NULL;
    }
    if (whole + decimals - 1 >= MLTL_MAX_SHORT_DIGITS) return NULL;
    *cell = mltl_decimal(digits, (unsigned)decimals) * (negative ? -1.0 : 1.0);
    return at;
}

static inline const char *quick_skip(const char *at, char separator, uint32_t columns)
{
    for (;; at++) {
        if (*at == separator) {
            if (--columns == 0) return at;
        } else if ((unsigned char)*at <= '"' && (*at == '"' || mltl_is_line_end(*at))) {
            return columns == 1 ? at : NULL;
        }
    }
}

/* For quotes, padding, words and exponents, which need not slow down the row's other cells. */
static const char *read_cells(mltl_reader *reader, const mltl_move *move, size_t row, const char *at)
{
    mltl_scanner scanner = mltl_scan(at, reader->end, reader->separator);
    mltl_cell cell = {0};
    bool skip = move->kind == MLTL_MOVE_SKIP;
    for (uint32_t left = skip ? move->operand : 1; left; left--) {
        if (!mltl_next_cell(&scanner, &cell) || scanner.line_breaks || scanner.at == reader->end) return NULL;
        /* It may be a comment or `@T`. */
        if (move == reader->moves && cell.length && (*cell.text == '#' || *cell.text == '@')) return NULL;
    }
    if (!skip && mltl_store_cell(reader, move->operand, row, cell) != MLTL_CELL_FINE) return NULL;
    return scanner.at - !scanner.done;
}

/* Gives the end of the row's line, or NULL. */
static inline const char *read_row(mltl_reader *reader, const mltl_move *move, const mltl_move *last,
                                   char separator, char mark, size_t row, const char *at)
{
    for (;; move++, at++) {
        while (*at == ' ') at++;
        const char *start = at;
        if (move->kind == MLTL_MOVE_BOOL) at = quick_bool(at, (uint8_t *)move->column + row);
        else if (move->kind == MLTL_MOVE_FLOAT) at = quick_float(at, mark, (double *)move->column + row);
        else if (move->kind == MLTL_MOVE_INT) at = quick_int(at, (int32_t *)move->column + row);
        else at = quick_skip(at, separator, move->operand);

        if (move == last) {
            if (at && mltl_is_line_end(*at)) return at;
            at = read_cells(reader, move, row, start);
            return at && *at != separator ? at : NULL;
        }
        if (!at || *at != separator) {
            at = read_cells(reader, move, row, start);
            if (!at || *at != separator) return NULL;
        }
    }
}

void mltl_read_clean_rows(mltl_reader *reader, size_t limit)
{
    const mltl_move *moves = reader->moves, *last = moves + reader->move_count - 1;
    const char *at = reader->at, *end = reader->end;
    char separator = reader->separator;
    size_t first = reader->rows.count, row = first;
    for (; row < first + limit; row++) {
        if (moves->kind == MLTL_MOVE_SKIP) {
            char lead = *mltl_skip_padding(at, end, separator);
            if (lead == '#' || lead == '@') break;
        }
        /* Until a mark is known, a digit stands in for it: none can follow a run of digits. */
        const char *line_end = read_row(reader, moves, last, separator, reader->mark ? reader->mark : '0', row, at);
        if (!line_end || (*line_end == '\r' && line_end + 1 == end)) break;
        at = line_end + 1;
        if (*line_end == '\r' && *at == '\n') at++;
    }
    int64_t *ends = reader->rows.ends + first, step = (int64_t)reader->steps;
    for (size_t added = 0; added < row - first; added++) ends[added] = step++;
    reader->steps = (uint64_t)step;
    reader->line += row - first;
    reader->rows.count = row;
    reader->at = at;
}
