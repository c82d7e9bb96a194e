#include "names.h"

#include <stdlib.h>
#include <string.h>

#include "cells.h"

enum { END_OF_NAME = -1 };

mltl_text mltl_text_of(const char *text) { return (mltl_text){text, strlen(text), false}; }

static bool parts_words(char c) { return c == ' ' || c == '-' || c == '_'; }

/* The next character of `name` that counts in a comparison. Moves `*at` past it. */
static int next_character(mltl_text name, size_t *at, mltl_likeness likeness) {
    if (*at >= name.length) return END_OF_NAME;
    if (likeness == MLTL_BUT_FOR_STYLE && parts_words(name.text[*at])) {
        bool after_letter = *at && mltl_is_letter(name.text[*at - 1]);
        while (*at < name.length && parts_words(name.text[*at])) ++*at;
        /* Only between letters may the gap be left out: a1_1 is not a11, and -x is not x. */
        if (!after_letter || *at == name.length || !mltl_is_letter(name.text[*at])) return '_';
    }
    char c = name.text[(*at)++];
    *at += name.quoted && c == '"';
    return (unsigned char)(likeness == MLTL_EXACTLY ? c : mltl_lower(c));
}

static int compare(mltl_text a, mltl_text b, mltl_likeness likeness) {
    for (size_t i = 0, j = 0;;) {
        int left = next_character(a, &i, likeness), right = next_character(b, &j, likeness);
        if (left != right || left == END_OF_NAME) return left - right;
    }
}

bool mltl_alike(mltl_text a, mltl_text b, mltl_likeness likeness) { return compare(a, b, likeness) == 0; }
bool mltl_same_text(mltl_text a, mltl_text b) { return mltl_alike(a, b, MLTL_EXACTLY); }

static int order(const void *left, const void *right) {
    const mltl_name *a = left, *b = right;
    int by_text = compare(a->text, b->text, MLTL_BUT_FOR_STYLE);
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
        if (compare(sorted.items[middle].text, text, MLTL_BUT_FOR_STYLE) < threshold) low = middle + 1;
        else high = middle;
    }
    return low;
}

mltl_names mltl_find_names(mltl_names sorted, mltl_text text) {
    if (!sorted.count) return sorted;
    size_t first = bound(sorted, text, 0);
    return (mltl_names){sorted.items + first, bound(sorted, text, 1) - first};
}

mltl_text mltl_without_unit(mltl_text heading) {
    for (size_t i = 1; i < heading.length; i++) {
        bool spaced = heading.text[i - 1] == ' ';
        if (heading.text[i] == '(' || (heading.text[i] == '[' && spaced))
            return (mltl_text){heading.text, i - spaced, heading.quoted};
    }
    return heading;
}
