#include "extremes.h"

#include <math.h>

static inline double greater(double one, double other) { return one > other ? one : other; }

static inline double lesser(double one, double other) { return one < other ? one : other; }

/* A window is cut in two at a pivot. The older part is looked up in a table, and the newer part grows by one
 * comparison a value. When a window starts past the pivot, the pivot moves to its end and the table is made anew,
 * so each value enters it once.
 *
 *     values   3 9 4 2 | 5 1
 *     older    9 9 4 2 |          the greatest from each place up to the pivot
 *     newer            | 5 5      the greatest from the pivot up to each place */
typedef struct slider {
    const double *values;
    double sign;
    double *older; /* from `base` up to `pivot` */
    double newer;  /* from `pivot` up to `end` */
    int64_t base, pivot, end;
} slider;

static inline double slide(slider *window, int64_t first, int64_t last) {
    if (last < first) return window->sign * -INFINITY;
    if (first >= window->pivot) {
        double greatest = -INFINITY;
        for (int64_t at = last; at >= first; at--)
            window->older[at - first] = greatest = greater(greatest, window->sign * window->values[at]);
        window->base = first;
        window->pivot = window->end = last + 1;
        window->newer = -INFINITY;
    }
    for (; window->end <= last; window->end++)
        window->newer = greater(window->newer, window->sign * window->values[window->end]);
    return window->sign * greater(window->older[first - window->base], window->newer);
}

void mltl_sliding_greatest(const double *values, int64_t count, int64_t near, int64_t far, double sign,
                           double *scratch, double *out) {
    slider window = {values, sign, scratch, 0, 0, 0, 0};
    for (int64_t t = 0; t < count; t++)
        out[t] = slide(&window, t + near > 0 ? t + near : 0, t + far < count ? t + far : count - 1);
}

void mltl_greatest_between(const double *values, const int64_t *firsts, const int64_t *lasts, int64_t count,
                           double sign, double *scratch, double *out) {
    slider window = {values, sign, scratch, 0, 0, 0, 0};
    for (int64_t i = 0; i < count; i++) out[i] = slide(&window, firsts[i], lasts[i]);
}

void mltl_guarded_greatest(const double *p, const double *q, int64_t count, int direction, double sign,
                           double *out) {
    double onwards = -INFINITY;
    for (int64_t t = direction > 0 ? count - 1 : 0; t >= 0 && t < count; t -= direction) {
        onwards = greater(sign * q[t], lesser(sign * p[t], onwards));
        out[t] = sign * onwards;
    }
}
