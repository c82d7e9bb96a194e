/* How the replay program reaches one static monitor. The harness writes these for each spec. */
#ifndef MLTL_REPLAY_STATIC_H
#define MLTL_REPLAY_STATIC_H

#include "mltl.h"

/* A place in the monitor's struct of inputs. */
typedef struct replay_field {
    size_t offset;
    size_t size;
} replay_field;

extern const replay_field replay_fields[]; /* in the order of a row's cells; a size of 0 ends it */
extern const size_t replay_inputs_bytes, replay_monitor_bytes;

mltl_status replay_start(void *monitor);
void replay_reset(void *monitor);
mltl_status replay_step(void *monitor, const void *inputs, mltl_verdict_fn report, void *context);
mltl_status replay_span(void *monitor, const void *inputs, uint64_t steps, mltl_verdict_fn report, void *context);
mltl_status replay_finish(void *monitor, mltl_verdict_fn report, void *context);

#endif
