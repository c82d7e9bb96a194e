/* Telling titles, comments, the header and the first row apart. docs/traces.md gives the rules.
 *
 * The first pass finds the first row as text arrives. The second picks the header among the lines above it.
 * Every line below the header is then read as a row, so a wrong guess ends in a message, not in a shift. */
#include <string.h>

#include "state.h"

/* A line, and what it would hold if it were cut at `separator`. */
typedef struct line {
    const char *start, *end; /* without a leading `#` or `@T`; NULL if there is no such line */
    uint64_t number;
    bool commented, stamped, blank;
    char separator;
    size_t width, values, texts;
    size_t names; /* how many signals it names */
} line;

static line line_at(const mltl_reader *reader, const char *start, uint64_t number) {
    line found = {.end = mltl_line_end(start, reader->end), .number = number, .blank = true};
    for (const char *at = start; at < found.end && found.blank; at++)
        found.blank = *at && strchr(" \t,;|\"", *at);
    const char *at = mltl_skip_padding(start, found.end, '\t');
    /* The sentinel makes at[0] and at[1] safe to read. */
    found.commented = at < found.end && at[0] == '#';
    found.stamped = at < found.end && at[0] == '@' && mltl_is_digit(at[1]);
    if (found.stamped)
        for (at++; at < found.end && mltl_is_digit(*at);) at++;
    while (found.commented && at < found.end && *at == '#') at++;
    found.start = at;
    return found;
}

static line line_after(const mltl_reader *reader, line above) {
    return line_at(reader, mltl_next_line(above.end, reader->end), above.number + 1);
}

static size_t count_new_names(mltl_reader *reader, mltl_names named) {
    uint64_t *last_named = &reader->search.last_named[named.items->index];
    if (*last_named == reader->search.serial) return 0;
    *last_named = reader->search.serial;
    return named.count;
}

static line cut(mltl_reader *reader, line text, char separator) {
    text.separator = separator;
    text.width = text.values = text.texts = text.names = 0;
    reader->search.serial++;
    mltl_text cell;
    for (mltl_scanner scanner = mltl_scan(text.start, text.end, separator);
         mltl_next_cell(&scanner, &cell);) {
        if (text.width++ == 0) cell = mltl_first_heading(cell);
        if (cell.length == 0) continue;
        bool is_value = mltl_is_value(reader, cell, separator);
        mltl_names named = mltl_find_names(reader->wanted, cell);
        if (named.count && (!is_value || text.commented || mltl_same_text(cell, named.items->text))) {
            text.names += count_new_names(reader, named);
            is_value = false;
        }
        text.values += is_value;
        text.texts += !is_value;
    }
    return text;
}

/* Cuts a line at the separator that finds the most names, and then the most values. */
static line sniff(mltl_reader *reader, line text) {
    if (reader->search.spaced) return cut(reader, text, ' ');
    line best = cut(reader, text, ',');
    for (const char *separator = ";\t|"; *separator; separator++) {
        if (!memchr(text.start, *separator, (size_t)(text.end - text.start))) continue;
        line other = cut(reader, text, *separator);
        bool better = best.width == 1 || (best.values + other.values == 0
                                              ? other.width >= best.width
                                              : other.values + best.texts >= best.values + other.texts);
        if (other.width > 1 && (other.names != best.names ? other.names > best.names : better)) best = other;
    }
    return best;
}

static bool all_have_numbers(const mltl_reader *reader) {
    for (uint32_t signal = 0; signal < reader->needed_count; signal++)
        if (reader->signals[signal].column == MLTL_NO_COLUMN) return false;
    return true;
}

/* Whether every signal's numbered column holds a value, or else whether each holds some text. */
static bool fills_columns(mltl_reader *reader, line text, bool with_values) {
    mltl_scanner scanner = mltl_scan(text.start, text.end, text.separator);
    size_t width = 0;
    while (width < MLTL_MAX_COLUMNS && mltl_next_cell(&scanner, &reader->cells[width])) width++;
    for (uint32_t signal = 0; signal < reader->needed_count; signal++) {
        uint32_t column = reader->signals[signal].column;
        if (column >= width) {
            if (with_values) return false;
        } else if (with_values ? !mltl_is_value(reader, reader->cells[column], text.separator)
                               : reader->cells[column].length == 0) {
            return false;
        }
    }
    return true;
}

static bool names_all(const mltl_reader *reader, line text) {
    return text.names && text.names == reader->wanted.count;
}

/* A title may hold a number too, so it takes more than one value to be sure. */
static bool is_surely_a_row(mltl_reader *reader, line text) {
    const mltl_search *search = &reader->search;
    if (text.commented || names_all(reader, text)) return false;
    if (text.stamped) return true;
    if (search->header_width)
        return text.values || cut(reader, text, search->header_separator).width == search->header_width;
    if (!text.values) return false;
    if (all_have_numbers(reader)) return fills_columns(reader, text, true);
    return text.texts == 0 && text.values >= reader->wanted.count;
}

/* Titles have spaces too, so spaces part the columns only if nothing else does, and the line is a row: as
 * wide as a line of names above it, or else all values. `text` has been cut at the best other separator. */
static bool is_spaced_row(mltl_reader *reader, line text) {
    mltl_search *search = &reader->search;
    if (search->header_width || text.names) return false;
    line spaced = cut(reader, text, ' ');
    if (spaced.width < 2) return false;
    bool may_be_header = spaced.names && !spaced.values && text.width == 1;
    if (may_be_header && (!search->spaced_width || names_all(reader, spaced)))
        search->spaced_width = spaced.width;
    if (text.commented || !spaced.values) return false;
    if (spaced.width == search->spaced_width) /* a time such as 10:14 does not count as a value */
        return spaced.values + reader->clock.strict >= reader->wanted.count;
    return text.width == 1 && !spaced.texts && all_have_numbers(reader);
}

/* Moves `search.scanned` to the first row, or to the end of the trace. False if it needs more text. */
static bool find_first_row(mltl_reader *reader) {
    mltl_search *search = &reader->search;
    for (;;) {
        const char *start = reader->at + search->scanned;
        line text = line_at(reader, start, 0);
        if (text.end == reader->end && !reader->exhausted) return false;
        if (start == reader->end || (size_t)(text.end - reader->at) > MLTL_MAX_LINE_BYTES) return true;
        if (!text.blank) {
            text = sniff(reader, text);
            search->spaced = is_spaced_row(reader, text);
            if (search->spaced || is_surely_a_row(reader, text)) return true;
            if (names_all(reader, text)) {
                search->header_width = text.width;
                search->header_separator = text.separator;
            }
        }
        if (*text.end == '\r' && text.end + 1 == reader->end && !reader->exhausted) return false;
        search->scanned = (size_t)(mltl_next_line(text.end, reader->end) - reader->at);
    }
}

static line named_header(mltl_reader *reader, line row) {
    line best = {0};
    size_t best_rank = 0, row_widths['|' + 1] = {0};
    for (const char *separator = MLTL_SEPARATORS; *separator && !row.blank; separator++)
        row_widths[(int)*separator] = cut(reader, row, *separator).width;
    for (line text = line_at(reader, reader->at, 1); text.start < row.start;
         text = line_after(reader, text)) {
        if (text.blank) continue;
        text = sniff(reader, text);
        bool fits = row.blank || text.width == row_widths[(int)text.separator];
        if (!text.names || (text.commented && !fits && !names_all(reader, text))) continue;
        /* A unit such as rpm may be a signal's name too. */
        if (best.start && text.number == best.number + 1 && text.names <= best.names && text.width > 1 &&
            mltl_is_row_of_units(reader, mltl_scan(text.start, text.end, text.separator)))
            continue;
        size_t rank = 4 * text.names + 2 * fits + !text.commented;
        if (rank >= best_rank) {
            best_rank = rank;
            best = text;
        }
    }
    return best;
}

/* The first line with a value in it; failing that the last line, and failing that the last comment. */
static line model_row(mltl_reader *reader, line row) {
    line last = {0};
    for (line text = line_at(reader, reader->at, 1); text.start < row.start;
         text = line_after(reader, text)) {
        if (text.blank || (text.commented && last.start && !last.commented)) continue;
        last = sniff(reader, text);
        if (!last.commented && last.values) return last;
    }
    return row.blank ? last : sniff(reader, row);
}

/* A line with a time in it is a row, however damaged its other cells are. */
static bool has_time(line text) {
    mltl_scanner scanner = mltl_scan(text.start, text.end, text.separator);
    for (mltl_text cell; mltl_next_cell(&scanner, &cell);)
        if (mltl_is_time(cell)) return true;
    return false;
}

/* A header that names no signal is known by its width. `title` receives the first line that is not one. */
static line nameless_header(mltl_reader *reader, line model, line *title) {
    bool numbered = all_have_numbers(reader),
         model_is_row = !model.commented && (model.values || model.stamped);
    line fitting = {0}, last = {0};
    for (line text = line_at(reader, reader->at, 1); text.end < model.end || !model_is_row;
         text = line_after(reader, text)) {
        if (!text.blank) {
            last = text;
            text = cut(reader, text, model.separator);
            bool fits = text.width == model.width;
            /* A spreadsheet pads a title with separators; an index column alone may lack its heading. */
            if (fits && !text.commented && 2 * (text.texts + (*text.start == text.separator)) > text.width &&
                fills_columns(reader, text, false) && !has_time(text))
                return text;
            if (fits && text.commented && !text.values && (model_is_row || !numbered)) fitting = text;
            if (!text.commented && !title->start) *title = text;
        }
        if (text.end == model.end) break;
    }
    /* With no way to bind but by name, the nearest line is the best source of a suggestion. */
    return fitting.start || numbered || !last.start ? fitting : sniff(reader, last);
}

static mltl_reading skip_byte_order_mark(mltl_reader *reader) {
    while (reader->end - reader->at >= 3 && !memcmp(reader->at, "\xEF\xBB\xBF", 3)) reader->at += 3;
    size_t size = (size_t)(reader->end - reader->at);
    if (size >= 2 && (!memcmp(reader->at, "\xFF\xFE", 2) || !memcmp(reader->at, "\xFE\xFF", 2)))
        return mltl_fail(reader, 1, "the trace is UTF-16 text; save it as UTF-8");
    return MLTL_READ_READY;
}

/* About one byte in eight of compressed or packed data is a control character. */
static bool looks_binary(const char *start, const char *end) {
    size_t controls = 0;
    for (const char *at = start; at < end; at++)
        controls += (unsigned char)*at < ' ' && !memchr("\t\n\r\f\x1b", *at, 5);
    return controls && 64 * controls >= (size_t)(end - start);
}

mltl_reading mltl_read_preamble(mltl_reader *reader) {
    if (skip_byte_order_mark(reader) == MLTL_READ_FAILED) return MLTL_READ_FAILED;
    if (!find_first_row(reader) && (size_t)(reader->end - reader->at) <= MLTL_MAX_LINE_BYTES)
        return MLTL_READ_HUNGRY;

    line row = line_at(reader, reader->at + reader->search.scanned, 0), title = {0};
    bool overlong = (size_t)(row.end - reader->at) > MLTL_MAX_LINE_BYTES;
    row.blank |= overlong;
    reader->looks_binary = looks_binary(reader->at, reader->at + reader->search.scanned);
    line header = named_header(reader, row), model = header;
    if (!header.start) {
        model = model_row(reader, row);
        if (model.start) header = nameless_header(reader, model, &title);
    }
    if (overlong && (!model.start || model.commented) && !header.names)
        return mltl_fail(reader, 1,
                         "no row ends within the limit of %u MiB for a line and for the text above "
                         "the first row",
                         MLTL_MAX_LINE_BYTES >> 20);
    line unknown = header.start ? header : title;
    if (unknown.start && !unknown.names && memchr(unknown.start, 0, (size_t)(unknown.end - unknown.start))) {
        reader->looks_binary = true;
        return mltl_fail(reader, 1, "the header is not text");
    }
    if (!header.start && title.start)
        return mltl_fail(reader, title.number,
                         "%s is neither a row nor a header for the rows below; a trace "
                         "without a header can have no title, unless it starts with #",
                         mltl_show((mltl_text){title.start, (size_t)(title.end - title.start), false}).text);

    if (header.start) model = header;
    reader->header_line = model.number ? model.number : 1;
    if (model.width > MLTL_MAX_COLUMNS)
        return mltl_fail(reader, reader->header_line, "the trace has more than %u columns", MLTL_MAX_COLUMNS);
    reader->separator = model.start ? model.separator : ',';
    if (reader->separator == ',') reader->marks.first = '.';
    reader->width = header.start || !model.commented ? (uint32_t)model.width : 0;
    if (header.start) {
        if (!mltl_keep_header(reader, header.start, header.end)) return mltl_fail(reader, 1, "out of memory");
        reader->at = mltl_next_line(header.end, reader->end);
        reader->line = header.number + 1;
    }
    return MLTL_READ_READY;
}
