/* The row-wise part of a specification: arithmetic, comparisons, `prev` and logic without time. */
#ifndef MLTL_SIGNALS_H
#define MLTL_SIGNALS_H

#include "arena.h"

/* Runs the instructions, from the first `record` on, over `rows` rows. `tau` is the first row's TAU. */
void mltl_evaluate_signals(mltl_monitor *monitor, const uint8_t *record, uint32_t rows, uint32_t tau);

#endif
