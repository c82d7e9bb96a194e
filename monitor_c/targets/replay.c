/* Bare-metal test program: replays a trace through the core, a row at a time, over semihosting.
 *
 * It reads board.in, little-endian: the bytecode's size, the number of rows and the flags below, 32 bits
 * each; the bytecode; then for each row the steps that it spans and a cell for each signal, 64 bits each.
 * It writes verdict lines to board.out, with a mark after each row's, or, with MEASURE, the most instructions of
 * a step, their total and the deepest stack. */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"
#include "mltl.h"
#include "mltl_names.h"
#include "stack_probe.h"

enum { FINISH = 1, MEASURE = 2, MEASURE_WITH_CALLBACK = 4 };

#define EXIT_REFUSED 2

typedef union cell {
    uint64_t steps;
    double real;
    float short_real;
    int32_t whole;
    int64_t long_whole;
} cell;

static FILE *input, *output;

static void require(bool condition, const char *complaint) {
    if (condition) return;
    puts(complaint);
    exit(EXIT_REFUSED);
}

static void check(mltl_status status) { require(status == MLTL_OK, mltl_status_text(status)); }

static void read_into(void *target, size_t size) { require(fread(target, 1, size, input) == size, "short input"); }

/* The small C libraries print no 64-bit numbers. */
static void print_number(uint64_t number, const char *after) {
    char digits[21], *first = digits + sizeof digits - 1;
    *first = 0;
    do *--first = (char)('0' + number % 10u);
    while (number /= 10u);
    fputs(first, output);
    fputs(after, output);
}

static void print_verdict(void *context, uint32_t id, uint64_t last_step, bool value) {
    (void)context;
    print_number(id, ":");
    print_number(last_step, value ? ",T\n" : ",F\n");
}

static void ignore_verdict(void *context, uint32_t id, uint64_t last_step, bool value) {
    (void)context, (void)id, (void)last_step, (void)value;
}

static void set_inputs(mltl_monitor *monitor, const uint8_t *types, const cell *cells, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        switch ((mltl_type)types[i]) {
        case MLTL_BOOL: mltl_set_bool(monitor, i, cells[i].whole != 0); break;
        case MLTL_INT: mltl_set_int(monitor, i, cells[i].whole); break;
        case MLTL_FLOAT: mltl_set_float(monitor, i, cells[i].real); break;
        case MLTL_INT64: mltl_set_int64(monitor, i, cells[i].long_whole); break;
        case MLTL_FLOAT32: mltl_set_float32(monitor, i, cells[i].short_real); break;
        }
    }
}

int main(void) {
    struct { uint32_t code_bytes, rows, flags; } job;
    input = fopen("board.in", "rb");
    output = fopen("board.out", "w");
    require(input && output, "cannot open board.in and board.out");
    read_into(&job, sizeof job);
    require(job.code_bytes < MLTL_BOARD_SPARE_BYTES - 8u, "the bytecode does not fit the board's RAM");
    uint8_t *code = mltl_board_spare_ram();
    const uint32_t arena_at = (job.code_bytes + 7u) / 8u * 8u;
    read_into(code, job.code_bytes);

    mltl_monitor *monitor;
    mltl_probe_stack(true);
    mltl_status status = mltl_load(&monitor, code + arena_at, MLTL_BOARD_SPARE_BYTES - arena_at, code, job.code_bytes, 1);
    uint32_t stack = mltl_probe_stack(false), worst = 0;
    uint64_t total = 0;
    check(status);

    const uint32_t signals = mltl_signal_count(code);
    const bool measuring = job.flags & MEASURE;
    const mltl_verdict_fn report = !measuring ? print_verdict : job.flags & MEASURE_WITH_CALLBACK ? ignore_verdict : NULL;
    cell *row = malloc((signals + 1u) * sizeof *row);
    uint8_t *types = malloc(signals + 1u);
    require(row && types, "the inputs do not fit the board's RAM");
    for (uint32_t i = 0; i < signals; i++) types[i] = (uint8_t)mltl_signal_at(code, i).type;

    while (job.rows--) {
        read_into(row, (signals + 1u) * sizeof *row);
        if (measuring) mltl_probe_stack(true);
        mltl_board_start_counting();
        set_inputs(monitor, types, row + 1, signals);
        status = row->steps == 1 ? mltl_step(monitor, report, NULL) : mltl_step_span(monitor, row->steps, report, NULL);
        const uint32_t instructions = mltl_board_instructions(), depth = measuring ? mltl_probe_stack(false) : 0;
        check(status);
        if (!measuring) fputs("# end of row\n", output);
        total += instructions;
        if (instructions > worst) worst = instructions;
        if (depth > stack) stack = depth;
    }
    if (job.flags & FINISH) check(mltl_finish(monitor, report, NULL));
    if (measuring) {
        print_number(worst, " ");
        print_number(total, " ");
        print_number(stack, "\n");
    }
    require(fclose(output) == 0, "cannot write board.out");
    exit(0);
}
