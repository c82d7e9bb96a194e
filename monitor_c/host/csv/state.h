/* The reader's state, and what its parts offer each other. */
#ifndef MLTL_CSV_STATE_H
#define MLTL_CSV_STATE_H

#include "cells.h"
#include "detail/words.h"
#include "names.h"

/* A quote stands after the buffered text, where it stops the clean path. This many bytes there may be read. */
enum { MLTL_BUFFER_SLACK = 64 };

typedef enum mltl_cell_status {
    MLTL_CELL_FINE,
    MLTL_CELL_EMPTY,
    MLTL_CELL_UNREADABLE,
    MLTL_CELL_FRACTION,
    MLTL_CELL_OUT_OF_RANGE,
    MLTL_CELL_MIXED_MARKS
} mltl_cell_status;

/* What the clean path does with a needed column, or with a stretch of unused ones. */
typedef struct mltl_move {
    enum { MLTL_MOVE_BOOL = MLTL_BOOL, MLTL_MOVE_INT, MLTL_MOVE_FLOAT, MLTL_MOVE_SKIP } kind;
    uint32_t operand; /* the signal, or how many columns to skip */
    void *column;
} mltl_move;

/* The search for the first row, which goes on as text arrives. */
typedef struct mltl_search {
    size_t scanned;       /* bytes, all in lines above the first row */
    size_t header_width;  /* of the last line that named every signal; 0 if none has */
    char header_separator;
    uint64_t *last_named; /* for each signal, the `serial` of the last look that found its heading */
    uint64_t serial;
} mltl_search;

struct mltl_reader {
    const char *name;
    const mltl_signal *signals;
    const mltl_member *members;
    uint32_t signal_count;
    mltl_names wanted;       /* the headings of the signals that bind by name, sorted */
    mltl_names member_names; /* of all the enums, sorted */
    bool hold;

    char *buffer;
    const char *at; /* the start of line number `line` */
    char *end;
    uint64_t line;
    bool after_return; /* a line feed that comes next ends no line */
    bool exhausted, started, failed;
    mltl_search search;

    char separator;
    uint32_t width;
    uint32_t *column_of;   /* each signal */
    char *header;          /* a copy; NULL if the trace has none */
    uint64_t header_line;  /* or the first row's, if the trace has none */
    mltl_names headings;   /* sorted */
    mltl_move *moves;      /* NULL if every row needs the careful path */
    uint32_t move_count;
    char mark;             /* the decimal mark that came first */
    bool mark_is_sure[2];  /* for point and comma: it stood where it could not part thousands */
    bool mark_is_doubtful[2];

    mltl_rows rows;        /* each column has one more cell, before its first, for the row above the block */
    void *storage;
    uint32_t block_rows;
    uint64_t steps;
    mltl_cell *cells;      /* of the last row that took the careful path */
    uint64_t row_line;     /* likewise */
    uint64_t blank_rows;   /* in a one-column trace: empty lines that are cells if a row follows */
    uint64_t blank_line;   /* the first of them */

    char error[8192];
};

/* messages.c. The failures return MLTL_READ_FAILED. */
typedef struct mltl_shown {
    char text[400];
} mltl_shown;
mltl_shown mltl_show(mltl_cell cell);
mltl_shown mltl_show_column(const mltl_reader *reader, uint32_t column);
mltl_read mltl_fail(mltl_reader *reader, uint64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
mltl_read mltl_fail_cell(mltl_reader *reader, uint64_t line, uint32_t signal, mltl_cell_status status);
mltl_read mltl_fail_width(mltl_reader *reader, size_t width);

/* values.c */
mltl_cell_status mltl_check_cell(const mltl_reader *reader, uint32_t signal, mltl_cell cell);
mltl_cell_status mltl_store_cell(mltl_reader *reader, uint32_t signal, size_t row, mltl_cell cell);
bool mltl_is_value(const mltl_reader *reader, mltl_cell cell, char separator);

/* preamble.c: finds the header, the separator and the width, and moves past the header. */
mltl_read mltl_read_preamble(mltl_reader *reader);

/* binding.c */
mltl_cell mltl_first_heading(mltl_cell cell);
bool mltl_keep_header(mltl_reader *reader, const char *start, const char *end);
mltl_read mltl_bind_signals(mltl_reader *reader);

/* careful.c: takes one line of any form, which adds one row or none. */
mltl_read mltl_read_carefully(mltl_reader *reader);

/* clean.c: adds up to `limit` rows, stopping before the first line that is not a plain row. */
bool mltl_plan_moves(mltl_reader *reader);
void mltl_read_clean_rows(mltl_reader *reader, size_t limit);

#endif
