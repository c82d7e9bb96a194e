#include "names.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COMPARED = 64 };

static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c; }
static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

mltl_text mltl_text_of(const char *text) { return (mltl_text){text, strlen(text), false}; }

static int compare(mltl_text a, mltl_text b, bool ignore_case) {
    size_t i = 0, j = 0;
    for (; i < a.length && j < b.length; i++, j++) {
        int difference = ignore_case ? lower(a.text[i]) - lower(b.text[j]) : a.text[i] - b.text[j];
        if (difference) return difference;
        i += a.quoted && a.text[i] == '"';
        j += b.quoted && b.text[j] == '"';
    }
    return (i < a.length) - (j < b.length);
}

bool mltl_same_text(mltl_text a, mltl_text b) { return compare(a, b, false) == 0; }
bool mltl_same_but_for_case(mltl_text a, mltl_text b) { return compare(a, b, true) == 0; }

static int order(const void *left, const void *right) {
    const mltl_name *a = left, *b = right;
    int by_text = compare(a->text, b->text, true);
    return by_text ? by_text : (a->index > b->index) - (a->index < b->index);
}

void mltl_sort_names(mltl_names names) {
    if (names.count) qsort(names.items, names.count, sizeof *names.items, order);
}

/* The first name whose comparison with `text` gives at least `threshold`. */
static size_t bound(mltl_names sorted, mltl_text text, int threshold) {
    size_t low = 0, high = sorted.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare(sorted.items[middle].text, text, true) < threshold) low = middle + 1;
        else high = middle;
    }
    return low;
}

mltl_names mltl_find_names(mltl_names sorted, mltl_text text) {
    if (!sorted.count) return sorted;
    size_t first = bound(sorted, text, 0);
    return (mltl_names){sorted.items + first, bound(sorted, text, 1) - first};
}

size_t mltl_name_distance(mltl_text wanted, mltl_text found) {
    size_t width = smaller(wanted.length, MAX_COMPARED), edits[MAX_COMPARED + 1];
    for (size_t i = 0; i <= width; i++) edits[i] = i;
    for (size_t j = 0; j < smaller(found.length, MAX_COMPARED); j++) {
        if (edits[width] == 0) return 1;
        size_t diagonal = edits[0]++;
        for (size_t i = 1; i <= width; i++) {
            size_t replaced = diagonal + (lower(wanted.text[i - 1]) != lower(found.text[j]));
            diagonal = edits[i];
            edits[i] = smaller(replaced, smaller(edits[i], edits[i - 1]) + 1);
        }
    }
    return edits[width];
}
