/* The text of a time, as whole nanoseconds. No float is involved, so 0.3 s is exactly 300000000. */
#ifndef MLTL_TIMES_H
#define MLTL_TIMES_H

#include <stddef.h>
#include <stdint.h>

typedef enum mltl_time_form {
    MLTL_TIME_NUMBER, /* 12.5, in a unit that the user gives */
    MLTL_TIME_CLOCK,  /* 10:14:00.25, from midnight */
    MLTL_TIME_DATE    /* 2024-03-01T10:14:00.25+01:00, from 1970 in UTC */
} mltl_time_form;

typedef enum mltl_time_status {
    MLTL_TIME_FINE,
    MLTL_TIME_UNREADABLE,
    MLTL_TIME_NEEDS_UNIT,
    MLTL_TIME_OUT_OF_RANGE,
    MLTL_TIME_AMBIGUOUS_DATE,
    MLTL_TIME_OF_ANOTHER_FORM /* than the first in its column */
} mltl_time_status;

typedef struct mltl_time {
    int64_t nanoseconds; /* less than 2^62 either side of 0 */
    mltl_time_form form;
} mltl_time;

/* `unit` is the nanoseconds in a number's unit, a power of ten, or 0 if it is not known. Digits past the
 * nanosecond are rounded. */
mltl_time_status mltl_parse_time(const char *text, size_t length, uint32_t unit, mltl_time *time);

/* Completes a sentence that starts with the text. */
const char *mltl_time_complaint(mltl_time_status status);

#endif
