/* The greatest value in each of many windows, for margins. No cost grows with a window's width.
 *
 * No value may be NaN. With `sign` -1 in place of 1, "greatest" and "least" change places throughout. */
#ifndef MLTL_EXTREMES_H
#define MLTL_EXTREMES_H

#include <stdint.h>

/* out[t] is the greatest of the `count` values from t + near to t + far, or -infinity if none lies there.
 * `scratch` has room for one window. */
void mltl_sliding_greatest(const double *values, int64_t count, int64_t near, int64_t far, double sign,
                           double *scratch, double *out);

/* The same for `count` windows from firsts[i] to lasts[i]. Neither list may go back. */
void mltl_greatest_between(const double *values, const int64_t *firsts, const int64_t *lasts, int64_t count,
                           double sign, double *scratch, double *out);

/* U with no bounds if `direction` is 1, or S if it is -1: out[t] = max(q[t], min(p[t], out[t + direction])). */
void mltl_guarded_greatest(const double *p, const double *q, int64_t count, int direction, double sign,
                           double *out);

#endif
