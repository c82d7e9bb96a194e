/* Test program: replays traces through a static monitor, on the host or, with ON_BOARD, over semihosting.
 *
 * It reads replay.in, in the machine's byte order: the number of traces and the flags below, 32 bits each; then
 * for each trace its number of rows, in 32 bits, and for each row the steps that it spans, in 64, and its cells.
 * It writes a `report` to replay.out for each verdict or, with MEASURE, one `measurement`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "replay_static.h"
#ifdef ON_BOARD
#include "board.h"
#include "stack_probe.h"
#endif

enum { FINISH = 1, MEASURE = 2, MEASURE_WITH_CALLBACK = 4 };

#define EXIT_REFUSED 2
#define EXIT_BROKEN 134 /* as after abort() */
#define RUBBISH 0xA5    /* a monitor starts full of it, and is followed by more that must stay as it is */
#define GUARD_BYTES 64u

static struct report {
    uint32_t trace, row, id, value;
    uint64_t last_step;
} report;

static struct measurement {
    uint64_t worst, total, stack_bytes;
} measurement;

static FILE *input, *output;

static void require(bool condition, const char *complaint, int status) {
    if (condition) return;
    puts(complaint);
    exit(status);
}

static void check(mltl_status status) { require(status == MLTL_OK, mltl_status_text(status), EXIT_REFUSED); }

static void read_into(void *target, size_t size) {
    require(fread(target, 1, size, input) == size, "short input", EXIT_BROKEN);
}

static void write_verdict(void *context, uint32_t id, uint64_t last_step, bool value) {
    require(context == &report, "the callback was given another context", EXIT_BROKEN);
    report.id = id;
    report.last_step = last_step;
    report.value = value;
    fwrite(&report, sizeof report, 1, output);
}

#ifdef ON_BOARD
static void ignore_verdict(void *context, uint32_t id, uint64_t last_step, bool value) {
    (void)context, (void)id, (void)last_step, (void)value;
}

static void measure_step(void *monitor, const void *inputs, bool with_callback) {
    const mltl_verdict_fn callback = with_callback ? ignore_verdict : NULL;
    if (!with_callback) mltl_probe_stack(true); /* slow, and the callback's own stack is not the monitor's */
    mltl_board_start_counting();
    const mltl_status status = replay_step(monitor, inputs, callback, NULL);
    const uint32_t instructions = mltl_board_instructions(), depth = with_callback ? 0 : mltl_probe_stack(false);
    check(status);
    measurement.total += instructions;
    if (instructions > measurement.worst) measurement.worst = instructions;
    if (depth > measurement.stack_bytes) measurement.stack_bytes = depth;
}

static uint8_t *room_for(size_t size) { return size <= MLTL_BOARD_SPARE_BYTES ? mltl_board_spare_ram() : NULL; }
#else
static void measure_step(void *monitor, const void *inputs, bool with_callback) {
    (void)monitor, (void)inputs, (void)with_callback;
    require(false, "only a board counts instructions", EXIT_REFUSED);
}

static uint8_t *room_for(size_t size) { return malloc(size); }
#endif

int main(void) {
    static uint8_t *monitor, *inputs;
    struct { uint32_t traces, flags; } job;
    input = fopen("replay.in", "rb");
    output = fopen("replay.out", "wb");
    require(input && output, "cannot open replay.in and replay.out", EXIT_BROKEN);
    read_into(&job, sizeof job);
    monitor = room_for(replay_monitor_bytes + GUARD_BYTES);
    inputs = calloc(1, replay_inputs_bytes);
    require(monitor && inputs, "the monitor does not fit the RAM", EXIT_REFUSED);
    memset(monitor, RUBBISH, replay_monitor_bytes + GUARD_BYTES);
    check(replay_start(monitor));

    for (report.trace = 0; report.trace < job.traces; report.trace++) {
        uint32_t rows;
        read_into(&rows, sizeof rows);
        if (report.trace) replay_reset(monitor);
        for (report.row = 0; report.row < rows; report.row++) {
            uint64_t steps;
            read_into(&steps, sizeof steps);
            for (const replay_field *field = replay_fields; field->size; field++)
                read_into(inputs + field->offset, field->size);
            if (job.flags & MEASURE) measure_step(monitor, inputs, job.flags & MEASURE_WITH_CALLBACK);
            else if (steps == 1) check(replay_step(monitor, inputs, write_verdict, &report));
            else check(replay_span(monitor, inputs, steps, write_verdict, &report));
        }
        if (job.flags & FINISH) check(replay_finish(monitor, write_verdict, &report));
    }
    for (size_t i = 0; i < GUARD_BYTES; i++)
        require(monitor[replay_monitor_bytes + i] == RUBBISH, "the monitor wrote past its end", EXIT_BROKEN);
    if (job.flags & MEASURE) fwrite(&measurement, sizeof measurement, 1, output);
    require(!ferror(output) && fclose(output) == 0, "cannot write replay.out", EXIT_BROKEN);
    exit(0);
}
