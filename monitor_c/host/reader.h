/* The CSV reader. It does no input itself: whenever it is hungry, the caller supplies more bytes. */
#ifndef MLTL_READER_H
#define MLTL_READER_H

#include "mltl_block.h"
#include "mltl_names.h"
#include "rows.h"
#include "times.h"

/* A build may set all four of these lower, as the fuzzers' does. */
#ifndef MLTL_READ_BYTES
/* The most that one supply may bring: few enough to be parsed while they are still in the cache. */
#define MLTL_READ_BYTES 131072u
/* Limits a row, and also all the text above the first row. */
#define MLTL_MAX_LINE_BYTES 4194304u
#define MLTL_MAX_COLUMNS 262144u
/* How many rows are searched, in all their columns, for a number that shows the decimal mark. */
#define MLTL_SURVEYED_ROWS 100u
#endif

typedef struct mltl_reader mltl_reader;

typedef enum mltl_reading { MLTL_READ_READY, MLTL_READ_HUNGRY, MLTL_READ_END, MLTL_READ_FAILED } mltl_reading;

/* Without its padding and its quotes. In a quoted cell, each quote of the content is still doubled. */
typedef struct mltl_text {
    const char *text;
    size_t length;
    bool quoted;
} mltl_text;

/* Borrows all its arguments. `name` begins each message; with `hold`, an empty cell repeats the value above
 * it. NULL if memory runs out. */
mltl_reader *mltl_reader_new(const char *name, const mltl_signal *signals, uint32_t signal_count,
                             const mltl_member *members, bool hold, uint32_t block_rows);
void mltl_reader_free(mltl_reader *reader);

/* From now on, an `@T` row that covers several steps is an error: a moving window cannot take one. */
void mltl_reader_refuse_spans(mltl_reader *reader);

/* For a new reader. Makes its last signal, which must be 8 bytes wide, the column of times: that signal's
 * cells become int64_t nanoseconds. `unit` is as for mltl_parse_time. Unless `strict`, the column may hold
 * anything, and a cell that is no time becomes INT64_MIN. */
void mltl_reader_set_clock(mltl_reader *reader, uint32_t unit, bool strict);

/* For a new reader with `hold`. An empty cell then has no value, and is marked in mltl_reader_gaps, which has
 * a byte for each row of the block. False if memory runs out. */
bool mltl_reader_keep_gaps(mltl_reader *reader);
const uint8_t *mltl_reader_gaps(const mltl_reader *reader, uint32_t signal);

/* For a new or hungry reader: room for MLTL_READ_BYTES, then how many were put there. 0 ends the trace. */
char *mltl_reader_space(mltl_reader *reader);
void mltl_reader_supply(mltl_reader *reader, size_t bytes);

/* Ready once every signal has its column. mltl_reader_next does this too. */
mltl_reading mltl_reader_start(mltl_reader *reader);

/* Ready with 1 to `block_rows` new rows, of which only the last may reach `last_step`. Every complete row is
 * given out before the reader says that it is hungry or has failed. */
mltl_reading mltl_reader_next(mltl_reader *reader, uint64_t last_step);
const mltl_rows *mltl_reader_rows(const mltl_reader *reader);

/* After a failure: the whole message, with file and line. */
const char *mltl_reader_error(const mltl_reader *reader);

/* At the end: the whole message about a number whose reading is in doubt, or NULL. */
const char *mltl_reader_warning(mltl_reader *reader);

/* After the start: a signal's column, and the column with any heading. If there is no such heading, the
 * reader fails and the answer is MLTL_NO_COLUMN. */
uint32_t mltl_reader_column(const mltl_reader *reader, uint32_t signal);
uint32_t mltl_reader_find(mltl_reader *reader, const char *heading);

/* After the start: how many headings there are, which is 0 with no header, and each in its column's place. */
uint32_t mltl_reader_heading_count(const mltl_reader *reader);
void mltl_reader_headings(const mltl_reader *reader, mltl_text *headings);

/* What the column of times has shown so far. The last three are kept only if it is not strict. */
typedef struct mltl_pace {
    mltl_time_form form;
    uint32_t unit;
    uint64_t back_count, back_step; /* how often time went back, and the first step at which it did */
    uint64_t hole_step;             /* the step after the longest hole, or 0 if there is none */
} mltl_pace;
mltl_pace mltl_reader_pace(const mltl_reader *reader);

/* Of the row that has just reached `last_step`. */
uint64_t mltl_reader_line(const mltl_reader *reader);
mltl_text mltl_reader_cell(const mltl_reader *reader, uint32_t column);

#endif
