#define _POSIX_C_SOURCE 200809L
#include "printer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include "detail/words.h"

/* Most lines are two copies of fixed size: a head, which is the name and the step's thousands and so changes
 * rarely, and a tail from a table, such as "042,T\n". */
enum {
    BUFFER_BYTES = 65536,
    HEAD_BYTES = 64,
    TAIL_LENGTH = 6,
    TAIL_BYTES = 8,
    TAILS = 1000,
    MAX_DIGITS = 20
};

typedef struct stream {
    const char *name;
    size_t name_length;
    mltl_requirement requirement;
    char id_text[12];
    uint64_t decided;
    bool open; /* a run of `value` reaches the last decided step, and has no line yet */
    bool value;
    bool plain; /* its lines have a head that fits, and no status line follows them */
} stream;

struct mltl_printer {
    int descriptor, error;
    uint32_t count;
    stream *streams;
    size_t used;
    char tails[TAILS][2][TAIL_BYTES];
    char buffer[BUFFER_BYTES];
};

mltl_printer *mltl_printer_new(const uint8_t *code, int descriptor, bool labels) {
    mltl_printer *printer = calloc(1, sizeof *printer);
    if (!printer) return NULL;
    printer->descriptor = descriptor;
    printer->count = mltl_requirement_count(code);
    if (!(printer->streams = calloc((size_t)printer->count + 1, sizeof *printer->streams))) {
        free(printer);
        return NULL;
    }
    for (uint32_t id = 0; id < printer->count; id++) {
        stream *out = &printer->streams[id];
        sprintf(out->id_text, "%lu", (unsigned long)id);
        if (labels) out->requirement = mltl_requirement_at(code, id);
        out->name = labels && *out->requirement.label ? out->requirement.label : out->id_text;
        out->name_length = strlen(out->name);
        out->plain = out->requirement.role == MLTL_PLAIN && out->name_length + 1 + MAX_DIGITS <= HEAD_BYTES;
    }
    for (unsigned tail = 0; tail < 2 * TAILS; tail++) {
        char text[TAIL_BYTES] = {(char)('0' + tail / 200),    (char)('0' + tail / 20 % 10),
                                 (char)('0' + tail / 2 % 10), ',',
                                 tail % 2 ? 'T' : 'F',        '\n'};
        memcpy(printer->tails[tail / 2][tail % 2], text, TAIL_BYTES);
    }
    return printer;
}

void mltl_printer_free(mltl_printer *printer) {
    if (printer) free(printer->streams);
    free(printer);
}

int mltl_printer_errno(const mltl_printer *printer) { return printer->error; }

static void write_buffer(mltl_printer *printer) {
    for (size_t done = 0; done < printer->used && !printer->error;) {
        long written = (long)write(printer->descriptor, printer->buffer + done, (unsigned)(printer->used - done));
        if (written >= 0) done += (size_t)written;
        else if (errno != EINTR) printer->error = errno;
    }
    printer->used = 0;
}

static void put(mltl_printer *printer, const char *text) {
    for (; *text; text++) {
        if (printer->used == BUFFER_BYTES) write_buffer(printer);
        printer->buffer[printer->used++] = *text;
    }
}

/* Writes backwards, and gives the first digit's place. */
static char *digits_before(char *end, uint64_t number) {
    do *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

static void print_line(mltl_printer *printer, const stream *out, uint64_t step, bool value) {
    char text[MAX_DIGITS + 1] = "";
    const char *digits = digits_before(text + MAX_DIGITS, step);
    put(printer, out->name);
    put(printer, ":");
    put(printer, digits);
    put(printer, value ? ",T\n" : ",F\n");

    mltl_role role = out->requirement.role;
    if (role == MLTL_PLAIN || value != (role == MLTL_VERIFIED)) return;
    put(printer, "Contract ");
    put(printer, out->requirement.contract);
    put(printer, role == MLTL_ACTIVE  ? " inactive at "
                 : role == MLTL_VALID ? " invalid at "
                                      : " verified at ");
    put(printer, digits);
    put(printer, "\n");
}

/* The start of the lines for the steps from `first` to `first + TAILS - 1`. */
typedef struct head {
    uint64_t first;
    size_t length;
    char text[HEAD_BYTES];
} head;

static void make_head(head *made, const stream *out, uint64_t step) {
    char text[MAX_DIGITS];
    const char *digits = digits_before(text + MAX_DIGITS, step / TAILS);
    size_t count = (size_t)(text + MAX_DIGITS - digits);
    made->first = step - step % TAILS;
    made->length = out->name_length + 1 + count;
    memcpy(made->text, out->name, out->name_length);
    made->text[out->name_length] = ':';
    memcpy(made->text + out->name_length + 1, digits, count);
}

/* Bit i of `changes` says that a run ends on step `base + i`. `value` is the first run's. */
static inline void print_plain(mltl_printer *printer, const stream *out, head *start, uint64_t base,
                               mltl_word changes, unsigned value, size_t copied) {
    if (printer->used > BUFFER_BYTES - MLTL_WORD_BITS * (HEAD_BYTES + TAIL_BYTES)) write_buffer(printer);
    char *at = printer->buffer + printer->used;
    uint64_t offset = base - start->first;
    size_t length = start->length;
    for (; changes; changes &= changes - 1, value ^= 1) {
        unsigned bit = mltl_lowest_bit(changes);
        if (offset + bit >= TAILS) {
            make_head(start, out, base + bit);
            offset = base - start->first;
            length = start->length;
        }
        memcpy(at, start->text, copied);
        memcpy(at + length, printer->tails[offset + bit][value], TAIL_BYTES);
        at += length + TAIL_LENGTH;
    }
    printer->used = (size_t)(at - printer->buffer);
}

static void print_changes(mltl_printer *printer, const stream *out, const mltl_batch *batch) {
    enum { SHORT_HEAD = 16 };
    /* Every step that print_plain gets is past this head's, so it makes a true one first. */
    head start = {0, 0, ""};
    bool short_head = out->name_length <= 5 && batch->first + batch->count < UINT64_C(10000000000000);
    bool before = out->value;
    for (uint64_t at = 0; at < batch->count; at += MLTL_WORD_BITS) {
        mltl_word word = batch->bits[at / MLTL_WORD_BITS];
        mltl_word changes = mltl_changes(word, before) & mltl_used_bits(batch->count - at);
        bool value = before;
        before = word >> (MLTL_WORD_BITS - 1);
        uint64_t first = batch->first + at;
        if (at == 0 && !out->open && (changes & 1)) {
            changes--;
            value = !value;
        }
        if (!changes) continue;
        if (!out->plain || first <= TAILS) {
            for (; changes; changes &= changes - 1, value = !value)
                print_line(printer, out, first - 1 + mltl_lowest_bit(changes), value);
        } else if (short_head) {
            print_plain(printer, out, &start, first - 1, changes, value, SHORT_HEAD);
        } else {
            print_plain(printer, out, &start, first - 1, changes, value, HEAD_BYTES);
        }
    }
}

void mltl_printer_take(void *context, const mltl_batch *batch) {
    mltl_printer *printer = context;
    stream *out = &printer->streams[batch->id];
    if (batch->bits) print_changes(printer, out, batch);
    else if (out->open && batch->value != out->value) print_line(printer, out, out->decided - 1, out->value);
    out->value = mltl_last_value(batch);
    out->decided += batch->count;
    out->open = true;
}

void mltl_printer_flush(mltl_printer *printer) {
    for (stream *out = printer->streams; out < printer->streams + printer->count; out++) {
        if (out->open) print_line(printer, out, out->decided - 1, out->value);
        out->open = false;
    }
    write_buffer(printer);
}
