/* The row-wise part of a specification: arithmetic, comparisons, `prev` and logic without time. */
#ifndef MLTL_SIGNALS_H
#define MLTL_SIGNALS_H

#include "arena.h"

/* Runs every instruction over the first `rows` cells of the registers. `tau` is the first row's TAU. */
void mltl_evaluate_signals(mltl_monitor *monitor, uint32_t rows, uint32_t tau);

#endif
