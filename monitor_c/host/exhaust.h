/* Runs a one-requirement monitor on every boolean trace of a given length, against a table of the truth. */
#ifndef MLTL_EXHAUST_H
#define MLTL_EXHAUST_H

#include "mltl.h"

/* In trace number n, atom a at step t is bit t * atoms + a of n. So the traces of r rows are the numbers
 * below 2^(r * atoms), and each is the prefix of those that share its low bits. The lead-in comes before
 * every trace, and counts in neither its number nor its rows. */
typedef struct mltl_sweep {
    uint32_t atoms;
    uint32_t steps; /* atoms * steps is below 32 */
    uint32_t signals;
    const uint32_t *atom_of_signal;
    uint32_t lead_rows;
    const bool *lead_in; /* atom a on row t is cell t * atoms + a */
    /* truth[r - 1] is for the traces of r rows: three groups (true, false, true once finished) of lead_rows + r
     * planes, one for each step. A plane has a bit for each trace, in as few words as hold them. */
    const uint64_t *const *truth;
    bool *values; /* room for a verdict on each of lead_rows + steps steps */
} mltl_sweep;

/* The first trace on which the monitor went wrong. */
typedef struct mltl_mismatch {
    uint32_t trace;
    uint32_t rows;
    mltl_status status; /* MLTL_OK if the core only reported the wrong thing */
} mltl_mismatch;

/* Feeds single rows through mltl.h, and checks the verdicts after each row and after finishing there.
 * `monitor` is fresh and fills `arena_bytes`; `snapshots` has room for `steps` + 1 copies of it. */
bool mltl_exhaust_rows(mltl_monitor *monitor, size_t arena_bytes, uint8_t *snapshots, const mltl_sweep *sweep,
                       mltl_mismatch *mismatch);

/* Feeds each trace as one block through mltl_block.h, after a reset or the lead-in's blocks, and checks the
 * verdicts before and after finishing. `monitor` was loaded for blocks of `steps` rows. */
bool mltl_exhaust_blocks(mltl_monitor *monitor, size_t arena_bytes, uint8_t *snapshots, const mltl_sweep *sweep,
                         mltl_mismatch *mismatch);

#endif
