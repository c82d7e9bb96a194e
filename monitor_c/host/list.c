#include "list.h"

#include <stdlib.h>

bool mltl_list_reserve(mltl_list *list, size_t extra) {
    if (extra <= list->capacity - list->count) return true;
    if (extra > SIZE_MAX / 4 / sizeof *list->items - list->capacity) return false;
    size_t capacity = 2 * list->capacity + extra;
    uint64_t *items = realloc(list->items, capacity * sizeof *items);
    if (!items) return false;
    list->items = items;
    list->capacity = capacity;
    return true;
}
