/* A sink that writes verdict lines, one for each run of equal verdicts. */
#ifndef MLTL_PRINTER_H
#define MLTL_PRINTER_H

#include "mltl_block.h"

typedef struct mltl_printer mltl_printer;

/* Borrows `code`. With `labels`, prints them in place of ids, and adds the contracts' status lines. NULL if
 * memory runs out. */
mltl_printer *mltl_printer_new(const uint8_t *code, int descriptor, bool labels);
void mltl_printer_free(mltl_printer *printer);
void mltl_printer_take(void *printer, const mltl_batch *batch);

/* Ends the open runs, and writes out all that is buffered. */
void mltl_printer_flush(mltl_printer *printer);

/* Why a write failed, or 0. After a failure nothing more is written. */
int mltl_printer_errno(const mltl_printer *printer);

#endif
