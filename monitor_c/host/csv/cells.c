#include "cells.h"

#include <string.h>

static bool is_padding(char c, char separator) { return c == ' ' || (c == '\t' && separator != '\t'); }

const char *mltl_skip_padding(const char *at, const char *limit, char separator) {
    while (at < limit && is_padding(*at, separator)) at++;
    return at;
}

const char *mltl_line_end(const char *at, const char *limit) {
    while (at < limit && !mltl_is_line_end(*at)) at++;
    return at;
}

const char *mltl_next_line(const char *line_end, const char *limit) {
    if (line_end == limit) return limit;
    return line_end + 1 + (*line_end == '\r' && line_end + 1 < limit && line_end[1] == '\n');
}

static const char *closing_quote(const char *at, const char *limit) {
    while ((at = memchr(at, '"', (size_t)(limit - at))) && at + 1 < limit && at[1] == '"') at += 2;
    return at;
}

static uint32_t count_line_breaks(const char *at, const char *limit) {
    uint32_t count = 0;
    for (; (at = mltl_line_end(at, limit)) < limit; at = mltl_next_line(at, limit)) count++;
    return count;
}

bool mltl_next_cell(mltl_scanner *scanner, mltl_text *cell) {
    if (scanner->done) return false;
    const char *limit = scanner->limit;
    char separator = scanner->separator;
    const char *first = mltl_skip_padding(scanner->at, limit, separator), *at = first, *quote = NULL;
    if (at < limit && *at == '"' && !scanner->ignore_quotes) {
        quote = closing_quote(at + 1, limit);
        if (!quote) scanner->quoting = MLTL_QUOTE_OPEN;
        at = quote ? quote : limit;
    }
    if (separator == ' ') {
        while (at < limit && !is_padding(*at, separator) && !mltl_is_line_end(*at)) at++;
        scanner->at = mltl_skip_padding(at, limit, separator);
        scanner->done = scanner->at == limit || mltl_is_line_end(*scanner->at);
    } else {
        while (at < limit && *at != separator && !mltl_is_line_end(*at)) at++;
        scanner->done = at == limit || *at != separator;
        scanner->at = at + !scanner->done;
    }

    cell->quoted = quote && mltl_skip_padding(quote + 1, at, separator) == at;
    if (quote) {
        uint32_t breaks = count_line_breaks(first, quote);
        scanner->line_breaks += breaks;
        if (breaks && !cell->quoted) scanner->quoting = MLTL_QUOTE_STRAY;
    }
    if (cell->quoted) {
        at = quote;
        first = mltl_skip_padding(first + 1, at, separator);
    }
    while (at > first && is_padding(at[-1], separator)) at--;
    cell->text = first;
    cell->length = (size_t)(at - first);
    return true;
}
