/* Rows of a trace, held as columns. */
#ifndef MLTL_ROWS_H
#define MLTL_ROWS_H

#include <stddef.h>
#include <stdint.h>

typedef struct mltl_rows {
    void **columns; /* for each signal: bytes for a bool, which are true unless 0; else int32_t or double */
    int64_t *ends;  /* the last step that each row covers, or NULL if every row is one step */
    size_t count;
} mltl_rows;

#endif
