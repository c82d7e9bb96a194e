#include "stepper.h"

#include <stdlib.h>

mltl_stepper *mltl_stepper_new(mltl_engine *engine)
{
    mltl_stepper *stepper = calloc(1, sizeof *stepper);
    if (stepper) stepper->engine = engine;
    return stepper;
}

void mltl_stepper_free(mltl_stepper *stepper)
{
    free(stepper->runs.items);
    free(stepper);
}

static void collect(void *context, uint32_t id, uint64_t last_step, bool value)
{
    mltl_stepper *stepper = context;
    mltl_list *runs = &stepper->runs;
    uint64_t tagged = 2 * (uint64_t)id + value;
    if (runs->count && runs->items[runs->count - 2] == tagged) runs->count -= 2;
    if (!mltl_list_reserve(runs, 2)) {
        stepper->out_of_memory = true;
        return;
    }
    runs->items[runs->count++] = tagged;
    runs->items[runs->count++] = last_step;
}

static mltl_monitor *begin(mltl_stepper *stepper)
{
    uint64_t step;
    stepper->runs.count = 0;
    stepper->out_of_memory = false;
    stepper->divided_by_zero = mltl_division_faults(stepper->engine->monitor, &step);
    return stepper->engine->monitor;
}

static int64_t conclude(mltl_stepper *stepper, mltl_status status)
{
    uint64_t step;
    bool first_fault = !stepper->divided_by_zero && mltl_division_faults(stepper->engine->monitor, &step);
    stepper->status = status;
    return status != MLTL_OK || stepper->out_of_memory || first_fault ? -1 : (int64_t)(stepper->runs.count / 2);
}

int64_t mltl_stepper_step(mltl_stepper *stepper, const double *values, uint32_t count, uint64_t steps)
{
    mltl_monitor *monitor = begin(stepper);
    if (count != stepper->engine->signal_count) return conclude(stepper, MLTL_BAD_ARGUMENT);
    for (uint32_t i = 0; i < count; i++) {
        switch (stepper->engine->signals[i].type) {
        case MLTL_BOOL: mltl_set_bool(monitor, i, values[i] != 0); break;
        case MLTL_INT: mltl_set_int(monitor, i, (int32_t)values[i]); break;
        case MLTL_FLOAT: mltl_set_float(monitor, i, values[i]); break;
        }
    }
    return conclude(stepper, steps == 1 ? mltl_step(monitor, collect, stepper)
                                        : mltl_step_span(monitor, steps, collect, stepper));
}

int64_t mltl_stepper_finish(mltl_stepper *stepper)
{
    return conclude(stepper, mltl_finish(begin(stepper), collect, stepper));
}
