#include "nans.h"

static bool is_nan(mltl_type type, const void *cells, size_t row) {
    switch (type) {
    case MLTL_FLOAT: return ((const double *)cells)[row] != ((const double *)cells)[row];
    case MLTL_FLOAT32: return ((const float *)cells)[row] != ((const float *)cells)[row];
    case MLTL_BOOL:
    case MLTL_INT64:
    case MLTL_INT: break;
    }
    return false;
}

void mltl_nans_note(mltl_nans *nans, mltl_type type, const void *cells, size_t rows, uint64_t step, uint64_t span) {
    uint64_t count = 0;
    for (size_t row = 0; row < rows; row++) count += is_nan(type, cells, row);
    if (count && !nans->steps) {
        size_t row = 0;
        while (!is_nan(type, cells, row)) row++;
        nans->first = step + row * span;
    }
    nans->steps += count * span;
}
