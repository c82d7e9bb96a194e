/* One row in and its runs out, in a single call, since each call from Python costs more than a step. */
#ifndef MLTL_STEPPER_H
#define MLTL_STEPPER_H

#include "engine.h"
#include "list.h"

typedef struct mltl_stepper {
    mltl_engine *engine;
    mltl_list runs; /* of the latest call, two items each: 2 * id + value, and the last step */
    mltl_status status;
    bool out_of_memory;
    bool divided_by_zero; /* before the latest call */
} mltl_stepper;

/* Borrows the engine. NULL if memory runs out. */
mltl_stepper *mltl_stepper_new(mltl_engine *engine);
void mltl_stepper_free(mltl_stepper *stepper);

/* These give the number of runs, or -1 if the stepper needs a look: after a failure, and after the trace's
 * first division by zero. There is a value for each signal, within its type's range. */
int64_t mltl_stepper_step(mltl_stepper *stepper, const double *values, uint32_t count, uint64_t steps);
int64_t mltl_stepper_finish(mltl_stepper *stepper);

#endif
