/* Comparing and looking up headings and other words. Only ASCII letters have a case. */
#ifndef MLTL_CSV_NAMES_H
#define MLTL_CSV_NAMES_H

#include "reader.h"

typedef struct mltl_name {
    mltl_text text;
    uint32_t index; /* of its column or signal */
} mltl_name;

typedef struct mltl_names {
    mltl_name *items;
    size_t count;
} mltl_names;

mltl_text mltl_text_of(const char *text);
/* `word` is a literal in lower case. Its length rules out most cells at once. */
#define MLTL_IS_WORD(cell, word)                                                                             \
    ((cell).length == sizeof word - 1 && mltl_same_but_for_case(cell, mltl_text_of(word)))

bool mltl_same_text(mltl_text a, mltl_text b);
bool mltl_same_but_for_case(mltl_text a, mltl_text b);

void mltl_sort_names(mltl_names names);

/* Those of the sorted names that equal `text` but for case. */
mltl_names mltl_find_names(mltl_names sorted, mltl_text text);

/* How many edits turn `wanted` into `found`, where any added ending, such as a unit, counts as one. */
size_t mltl_name_distance(mltl_text wanted, mltl_text found);

#endif
