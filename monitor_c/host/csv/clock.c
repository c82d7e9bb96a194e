/* The column of times. It is read as one more signal, whose cells are int64_t nanoseconds.
 *
 * A strict clock says when each row was sampled, so every cell must be a time. Any other only labels the
 * steps: it changes nothing about how the trace is read, and is watched for holes and steps back. */
#include "state.h"

enum { HOLE_FACTOR = 5, LABEL_UNIT = 1000000 };

void mltl_reader_set_clock(mltl_reader *reader, uint32_t unit, bool strict) {
    reader->clock =
        (mltl_clock){.signal = reader->signal_count - 1, .strict = strict, .latest = MLTL_NO_TIME};
    reader->clock.pace.unit = unit;
    if (strict) return;
    reader->needed_count--;
    mltl_names *wanted = &reader->wanted;
    size_t kept = 0;
    for (size_t i = 0; i < wanted->count; i++)
        if (wanted->items[i].index != reader->clock.signal) wanted->items[kept++] = wanted->items[i];
    wanted->count = kept;
}

mltl_time_status mltl_read_time(const mltl_reader *reader, mltl_text cell, mltl_time *time) {
    mltl_time_status status = mltl_parse_time(cell.text, cell.length, reader->clock.pace.unit, time);
    bool is_other = status != MLTL_TIME_UNREADABLE && reader->steps && time->form != reader->clock.pace.form;
    return is_other ? MLTL_TIME_OF_ANOTHER_FORM : status;
}

/* Labels need no true unit, only one in which they fit with digits to spare. */
static void choose_unit(mltl_reader *reader, mltl_text first) {
    mltl_time time;
    uint32_t *unit = &reader->clock.pace.unit;
    for (*unit = LABEL_UNIT; *unit > 1; *unit /= 1000)
        if (mltl_read_time(reader, first, &time) != MLTL_TIME_OUT_OF_RANGE) return;
}

mltl_cell_status mltl_store_time(mltl_reader *reader, size_t row, mltl_text cell, bool in_order) {
    mltl_clock *clock = &reader->clock;
    if (!reader->steps && !clock->strict && !clock->pace.unit) choose_unit(reader, cell);
    mltl_time time;
    bool is_time = mltl_read_time(reader, cell, &time) == MLTL_TIME_FINE;
    if (!reader->steps && is_time) clock->pace.form = time.form;
    ((int64_t *)reader->rows.columns[clock->signal])[row] = is_time ? time.nanoseconds : MLTL_NO_TIME;
    if (!clock->strict) return MLTL_CELL_FINE;
    if (!is_time) return MLTL_CELL_UNREADABLE;
    mltl_number number;
    if (time.form != MLTL_TIME_NUMBER || !mltl_parse_number(cell, true, &number)) return MLTL_CELL_FINE;
    return mltl_accept_mark(reader, clock->signal, &number, in_order);
}

mltl_reading mltl_fail_time(mltl_reader *reader, uint64_t line) {
    uint32_t column = reader->column_of[reader->clock.signal];
    mltl_text cell = reader->cells[column];
    mltl_time time;
    return mltl_fail(reader, line, "column %s: %s %s", mltl_show_column(reader, column).text,
                     mltl_show(cell).text, mltl_time_complaint(mltl_read_time(reader, cell, &time)));
}

void mltl_watch_pace(mltl_reader *reader) {
    mltl_clock *clock = &reader->clock;
    const int64_t *times = reader->rows.columns[clock->signal], *ends = reader->rows.ends;
    for (size_t row = 0; row < reader->rows.count; row++) {
        if (times[row] == MLTL_NO_TIME) continue;
        int64_t before = clock->latest, steps = ends[row] - clock->latest_step;
        uint64_t step = (uint64_t)ends[row];
        clock->latest = times[row];
        clock->latest_step = ends[row];
        if (before == MLTL_NO_TIME || before == times[row]) continue;
        if (times[row] < before) {
            if (!clock->pace.back_count++) clock->pace.back_step = step;
            continue;
        }
        uint64_t interval = (uint64_t)(times[row] - before);
        if (steps > 1) interval /= (uint64_t)steps;
        /* Intervals are counted by their highest bit, which finds the usual one in constant memory. */
        unsigned size = mltl_highest_bit(interval | 1);
        clock->counts[size]++;
        if (interval <= clock->longest[size]) continue;
        clock->longest[size] = interval;
        clock->longest_step[size] = step;
    }
}

mltl_pace mltl_reader_pace(const mltl_reader *reader) {
    const mltl_clock *clock = &reader->clock;
    mltl_pace pace = clock->pace;
    uint64_t total = 0, below = 0;
    unsigned usual = 0, top = 0;
    for (unsigned size = 0; size < 64; size++) total += clock->counts[size];
    for (unsigned size = 0; size < 64; size++) {
        if (!clock->counts[size]) continue;
        if (below <= (total - 1) * 3 / 4) usual = size; /* three intervals in four are no longer */
        below += clock->counts[size];
        top = size;
    }
    if (total >= 3 && clock->longest[top] / HOLE_FACTOR > clock->longest[usual])
        pace.hole_step = clock->longest_step[top];
    return pace;
}
