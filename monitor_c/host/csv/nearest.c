#include "nearest.h"

#include "cells.h"
#include "names.h"

enum { MAX_COMPARED = 64 /* letters of each name, which bounds the time for a wide header */ };
static const double ABOUT_EQUAL = 0.07;

/* The letters in the longest stretch that two names share, plus the same count on each side of it. */
static size_t count_shared(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t longest = 0, a_end = 0, b_end = 0;
    uint8_t stretch[MAX_COMPARED] = {0}; /* the length of the shared stretch that ends at a[i] and b[j] */
    for (size_t i = 0; i < a_length; i++) {
        uint8_t diagonal = 0;
        for (size_t j = 0; j < b_length; j++) {
            uint8_t length = mltl_lower(a[i]) == mltl_lower(b[j]) ? (uint8_t)(diagonal + 1) : 0;
            diagonal = stretch[j];
            stretch[j] = length;
            if (length <= longest) continue;
            longest = length;
            a_end = i + 1;
            b_end = j + 1;
        }
    }
    if (!longest) return 0;
    return count_shared(a, a_end - longest, b, b_end - longest) + longest +
           count_shared(a + a_end, a_length - a_end, b + b_end, b_length - b_end);
}

static double measure(mltl_text candidate, mltl_text word) {
    size_t a = candidate.length < MAX_COMPARED ? candidate.length : MAX_COMPARED;
    size_t b = word.length < MAX_COMPARED ? word.length : MAX_COMPARED;
    return a + b ? 2.0 * (double)count_shared(candidate.text, a, word.text, b) / (double)(a + b) : 0;
}

void mltl_offer_name(mltl_nearest *nearest, mltl_text candidate) {
    for (size_t i = 0; i < nearest->count; i++)
        if (mltl_same_text(nearest->names[i], candidate)) return;
    double nearness = measure(mltl_without_unit(candidate), mltl_without_unit(nearest->word));
    size_t place = nearest->count;
    if (place < MLTL_MOST_LISTED) nearest->count++;
    for (; place && nearest->nearness[place - 1] < nearness; place--) {
        if (place == MLTL_MOST_LISTED) continue;
        nearest->names[place] = nearest->names[place - 1];
        nearest->nearness[place] = nearest->nearness[place - 1];
    }
    if (place == MLTL_MOST_LISTED) return;
    nearest->names[place] = candidate;
    nearest->nearness[place] = nearness;
}

size_t mltl_count_near(const mltl_nearest *nearest, double cutoff) {
    size_t count = 0;
    while (count < nearest->count && nearest->nearness[count] >= cutoff &&
           nearest->nearness[count] >= nearest->nearness[0] - ABOUT_EQUAL)
        count++;
    return count;
}
