#include "nans.h"

/* The type is chosen outside the loops, so that other inputs cost nothing and the loops can be vectorised. */
static size_t count_nans(mltl_type type, const void *cells, size_t from, size_t end) {
    const double *doubles = cells;
    const float *floats = cells;
    size_t count = 0;
    switch (type) {
    case MLTL_FLOAT:
        for (size_t row = from; row < end; row++) count += doubles[row] != doubles[row];
        break;
    case MLTL_FLOAT32:
        for (size_t row = from; row < end; row++) count += floats[row] != floats[row];
        break;
    case MLTL_BOOL:
    case MLTL_INT:
    case MLTL_INT64: break;
    }
    return count;
}

void mltl_nans_note(mltl_nans *nans, mltl_type type, const void *cells, size_t rows, uint64_t step, uint64_t span) {
    const size_t count = count_nans(type, cells, 0, rows);
    if (count && !nans->steps) {
        size_t row = 0;
        while (!count_nans(type, cells, row, row + 1)) row++;
        nans->first = step + row * span;
    }
    nans->steps += count * span;
}
