#include "stepper.h"

#include <stdlib.h>
#include <string.h>

mltl_stepper *mltl_stepper_new(mltl_engine *engine) {
    mltl_stepper *stepper = malloc(sizeof *stepper);
    double *inputs = calloc((size_t)engine->signal_count + 1, sizeof *inputs);
    if (!stepper || !inputs) {
        free(stepper);
        free(inputs);
        return NULL;
    }
    *stepper = (mltl_stepper){.engine = engine, .inputs = inputs};
    return stepper;
}

void mltl_stepper_free(mltl_stepper *stepper) {
    free(stepper->runs.items);
    free(stepper->inputs);
    free(stepper);
}

static void collect(void *context, uint32_t id, uint64_t last_step, bool value) {
    mltl_stepper *stepper = context;
    mltl_list *runs = &stepper->runs;
    if (runs->count && runs->items[runs->count - 3] == id && (bool)runs->items[runs->count - 1] == value)
        runs->count -= 3;
    if (!mltl_list_reserve(runs, 3)) {
        stepper->out_of_memory = true;
        return;
    }
    runs->items[runs->count++] = id;
    runs->items[runs->count++] = last_step;
    runs->items[runs->count++] = value ? UINT64_MAX : 0;
}

static mltl_monitor *begin(mltl_stepper *stepper) {
    uint64_t step;
    stepper->runs.count = 0;
    stepper->out_of_memory = false;
    stepper->capacity = stepper->runs.capacity;
    stepper->divided_by_zero = mltl_division_faults(stepper->engine->monitor, &step);
    return stepper->engine->monitor;
}

static int64_t conclude(mltl_stepper *stepper, mltl_status status) {
    uint64_t step;
    bool first_fault = !stepper->divided_by_zero && mltl_division_faults(stepper->engine->monitor, &step);
    stepper->status = status;
    if (status != MLTL_OK || stepper->out_of_memory || first_fault ||
        stepper->capacity != stepper->runs.capacity)
        return -1;
    return (int64_t)(stepper->runs.count / 3);
}

static mltl_monitor *load_inputs(mltl_stepper *stepper) {
    const mltl_engine *engine = stepper->engine;
    for (uint32_t i = 0; i < engine->signal_count; i++) {
        switch (engine->signals[i].type) {
        case MLTL_BOOL: *(mltl_word *)engine->columns[i] = stepper->inputs[i] != 0; break;
        case MLTL_INT: *(int32_t *)engine->columns[i] = (int32_t)stepper->inputs[i]; break;
        case MLTL_FLOAT: *(double *)engine->columns[i] = stepper->inputs[i]; break;
        case MLTL_INT64: memcpy(engine->columns[i], &stepper->inputs[i], sizeof(int64_t)); break;
        case MLTL_FLOAT32: *(float *)engine->columns[i] = (float)stepper->inputs[i]; break;
        }
    }
    return begin(stepper);
}

int64_t mltl_stepper_step(mltl_stepper *stepper) {
    return conclude(stepper, mltl_step(load_inputs(stepper), collect, stepper));
}

int64_t mltl_stepper_span(mltl_stepper *stepper, uint64_t steps) {
    return conclude(stepper, mltl_step_span(load_inputs(stepper), steps, collect, stepper));
}

int64_t mltl_stepper_finish(mltl_stepper *stepper) {
    return conclude(stepper, mltl_finish(begin(stepper), collect, stepper));
}
