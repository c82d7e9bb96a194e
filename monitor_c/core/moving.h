/* Moving windows: the sum, average, least, greatest or count of an operand's last `length` values. */
#ifndef MLTL_MOVING_H
#define MLTL_MOVING_H

#include "loops.h"

/* Each runs one instruction, whose b is the length, down a block of single steps. It returns its state's end. */
typedef mltl_cell *mltl_window_kernel(mltl_monitor *monitor, instruction in, uint32_t rows, mltl_cell *state);

mltl_window_kernel mltl_moving_count;
mltl_window_kernel mltl_moving_sum_int, mltl_moving_min_int, mltl_moving_max_int;
mltl_window_kernel mltl_moving_sum_int64, mltl_moving_min_int64, mltl_moving_max_int64;
mltl_window_kernel mltl_moving_sum_float, mltl_moving_min_float, mltl_moving_max_float, mltl_moving_avg_float;
mltl_window_kernel mltl_moving_sum_float32, mltl_moving_min_float32, mltl_moving_max_float32, mltl_moving_avg_float32;

/* The whole body of a case in signals.c. */
#define MOVING(view, kernel)                                                       \
    if (MLTL_HAS_WINDOWS && BUILT(view)) state = kernel(monitor, in, rows, state); \
    break

#endif
