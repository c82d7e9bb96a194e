/* The names, labels and types that bytecode carries. `code` must have passed mltl_check or mltl_load, and
 * every index must be below its count. Strings are UTF-8, end in a NUL and point into `code`. */
#ifndef MLTL_NAMES_H
#define MLTL_NAMES_H

#include "mltl.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MLTL_NO_COLUMN 0xFFFFFFFFu
#define MLTL_NO_SIGNAL 0xFFFFFFFFu

/* In C: bool, int32_t, double, int64_t and float. */
typedef enum mltl_type { MLTL_BOOL = 0, MLTL_INT = 1, MLTL_FLOAT = 2, MLTL_INT64 = 3, MLTL_FLOAT32 = 4 } mltl_type;

typedef enum mltl_binding {
    MLTL_BIND_NAME = 0,   /* by `header`; in a trace without a header, by `column` if there is one */
    MLTL_BIND_COLUMN = 1, /* by `column`, whatever the header says */
    MLTL_BIND_ATOM = 2    /* by `header` if the header names every such signal, by `column` if it names none */
} mltl_binding;

/* Which of a contract's three ids a requirement is. */
typedef enum mltl_role { MLTL_PLAIN = 0, MLTL_ACTIVE = 1, MLTL_VALID = 2, MLTL_VERIFIED = 3 } mltl_role;

typedef struct mltl_signal {
    const char *name;
    const char *header; /* the text of its column's heading */
    mltl_type type;
    mltl_binding binding;
    uint32_t column;       /* from 0; MLTL_NO_COLUMN only with MLTL_BIND_NAME */
    uint32_t first_member; /* an enum's members, for mltl_member_at */
    uint32_t member_count;
} mltl_signal;

typedef struct mltl_member {
    const char *name;
    int32_t value;
} mltl_member;

typedef struct mltl_requirement {
    const char *label;
    const char *contract; /* empty for MLTL_PLAIN */
    mltl_role role;
} mltl_requirement;

uint32_t mltl_signal_count(const uint8_t *code);
uint32_t mltl_requirement_count(const uint8_t *code);
mltl_signal mltl_signal_at(const uint8_t *code, uint32_t index);
mltl_member mltl_member_at(const uint8_t *code, uint32_t index);
mltl_requirement mltl_requirement_at(const uint8_t *code, uint32_t id);

/* The time between steps in nanoseconds, or 0 if the specification states none. */
uint64_t mltl_period_ns(const uint8_t *code);

/* Whether a signal has a declared initial value. If so, `*bits` receives its bit pattern, in the low bits. */
bool mltl_initial_value(const uint8_t *code, uint32_t signal, uint64_t *bits);

/* For the input `age(x)`, the index of x; else MLTL_NO_SIGNAL. If the formulas read nothing of x but its age,
 * that index is not below mltl_signal_count: x cannot be set, but the functions here describe it. */
uint32_t mltl_age_of(const uint8_t *code, uint32_t signal);

#ifdef __cplusplus
}
#endif

#endif
