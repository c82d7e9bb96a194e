/* A growing list of numbers. All zeros is the empty list; free(items) disposes of one. */
#ifndef MLTL_LIST_H
#define MLTL_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct mltl_list {
    uint64_t *items;
    size_t count, capacity;
} mltl_list;

/* Makes room for `extra` more items. False if memory runs out. */
bool mltl_list_reserve(mltl_list *list, size_t extra);

#endif
