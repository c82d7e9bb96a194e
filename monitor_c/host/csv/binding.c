/* Giving each signal its column. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

mltl_text mltl_first_heading(mltl_text cell) {
    /* A spreadsheet that quotes every cell puts the header's `#` inside the quotes. */
    if (!cell.quoted || !cell.length || *cell.text != '#') return cell;
    const char *end = cell.text + cell.length, *start = mltl_skip_padding(cell.text + 1, end, ',');
    return (mltl_text){start, (size_t)(end - start), true};
}

bool mltl_keep_header(mltl_reader *reader, const char *start, const char *end) {
    size_t size = (size_t)(end - start);
    mltl_names *headings = &reader->headings;
    reader->header = malloc(size + 1);
    headings->items = calloc(reader->width, sizeof *headings->items);
    if (!reader->header || !headings->items) return false;
    memcpy(reader->header, start, size);
    mltl_scanner scanner = mltl_scan(reader->header, reader->header + size, reader->separator);
    mltl_text cell;
    for (uint32_t column = 0; mltl_next_cell(&scanner, &cell); column++)
        headings->items[headings->count++] = (mltl_name){column ? cell : mltl_first_heading(cell), column};
    mltl_sort_names(*headings);
    return true;
}

static bool is_wanted(const mltl_reader *reader, mltl_text heading) {
    mltl_names named = mltl_find_names(reader->wanted, heading);
    for (size_t i = 0; i < named.count; i++)
        if (mltl_same_text(named.items[i].text, heading)) return true;
    return false;
}

static void fail_to_find(mltl_reader *reader, mltl_text name) {
    if (!reader->header) {
        mltl_fail(reader, reader->header_line,
                  "column %s is missing: the trace has no header above its first line of values; add one, "
                  "start a title with #, or give column numbers with --map",
                  mltl_show(name).text);
        return;
    }
    mltl_text nearest = {0};
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < reader->headings.count; i++) {
        mltl_text heading = reader->headings.items[i].text;
        size_t edits = mltl_name_distance(name, heading);
        if (edits < fewest && heading.length && !is_wanted(reader, heading)) {
            fewest = edits;
            nearest = heading;
        }
    }
    bool close = fewest <= (name.length + 1) / 3 + 1;
    mltl_fail(reader, reader->header_line, "column %s is missing from the header%s%s%s", mltl_show(name).text,
              close          ? "; did you mean "
              : nearest.text ? "; the nearest name is "
                             : "",
              nearest.text ? mltl_show(nearest).text : "", close ? "?" : "");
}

/* Whether another signal's heading differs from this one only in case. */
static bool has_rival(const mltl_reader *reader, mltl_text name) {
    mltl_names named = mltl_find_names(reader->wanted, name);
    for (size_t i = 0; i < named.count; i++)
        if (!mltl_same_text(named.items[i].text, name)) return true;
    return false;
}

uint32_t mltl_reader_find(mltl_reader *reader, const char *heading) {
    mltl_text name = mltl_text_of(heading);
    mltl_names alike = mltl_find_names(reader->headings, name);
    const mltl_name *first = NULL, *second = NULL;
    for (size_t i = 0; i < alike.count && !second; i++)
        if (mltl_same_text(alike.items[i].text, name)) *(first ? &second : &first) = &alike.items[i];
    if (!first && alike.count && !has_rival(reader, name)) {
        first = alike.items;
        second = alike.count > 1 ? first + 1 : NULL;
    }
    if (!first) fail_to_find(reader, name);
    if (second)
        mltl_fail(reader, reader->header_line,
                  "column %s is named twice: by %s in column %" PRIu32 " and by %s in column %" PRIu32,
                  mltl_show(name).text, mltl_show(first->text).text, first->index,
                  mltl_show(second->text).text, second->index);
    return first && !second ? first->index : MLTL_NO_COLUMN;
}

/* Atoms bind all by name or all by number. Fails if the header names only some. */
static bool names_atoms(mltl_reader *reader) {
    const char *named = NULL, *unnamed = NULL;
    for (uint32_t i = reader->signal_count; i--;) {
        const mltl_signal *signal = &reader->signals[i];
        if (signal->binding != MLTL_BIND_ATOM) continue;
        if (mltl_find_names(reader->headings, mltl_text_of(signal->header)).count) named = signal->header;
        else unnamed = signal->header;
    }
    if (named && unnamed)
        mltl_fail(reader, reader->header_line,
                  "column %s is missing from the header, which names %s; a header "
                  "must name all the atoms or none",
                  mltl_show(mltl_text_of(unnamed)).text, mltl_show(mltl_text_of(named)).text);
    return named != NULL;
}

mltl_reading mltl_bind_signals(mltl_reader *reader) {
    bool atoms_by_name = names_atoms(reader);
    for (uint32_t i = 0; i < reader->signal_count && !reader->failed; i++) {
        const mltl_signal *signal = &reader->signals[i];
        bool by_name = signal->binding == MLTL_BIND_NAME ? reader->header != NULL
                                                         : signal->binding == MLTL_BIND_ATOM && atoms_by_name;
        by_name |= signal->column == MLTL_NO_COLUMN;
        reader->column_of[i] = by_name ? mltl_reader_find(reader, signal->header) : signal->column;
        /* The width is 0 if the trace has neither header nor rows. */
        if (!by_name && reader->width && signal->column >= reader->width)
            mltl_fail(reader, reader->header_line,
                      "column %" PRIu32 " (signal %s) is missing: the trace has columns 0 to %" PRIu32,
                      signal->column, mltl_show(mltl_text_of(signal->name)).text, reader->width - 1);
    }
    return reader->failed ? MLTL_READ_FAILED : MLTL_READ_READY;
}
