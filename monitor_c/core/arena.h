/* The arena: the monitor, stream states, the instructions' state, three register files, scratch, then the rings.
 * It holds offsets rather than pointers, and is sized in 64-bit units, so its size suits every target. */
#ifndef MLTL_ARENA_H
#define MLTL_ARENA_H

#include "bytecode.h"
#include "stream.h"

#define MLTL_ONE_ROW (MLTL_MAX_BLOCK_ROWS == 1)
#define MLTL_MONITOR_BYTES 72u
#define MLTL_MAX_ARENA_BYTES (UINT32_C(1) << 30)

/* One row of a 64-bit register, and of a 32-bit one. */
typedef union mltl_cell {
    double real;
    uint64_t bits;
    int64_t whole;
} mltl_cell;

typedef union mltl_half_cell {
    float real;
    uint32_t bits;
    int32_t whole;
} mltl_half_cell;

struct mltl_monitor {
    uint64_t steps;
    uint64_t first_fault;
    const uint8_t *code;
    uint32_t faults;
    uint32_t block_rows;
    uint32_t cells_at;
    uint32_t registers_at[3];   /* by register file */
    uint32_t register_bytes[3]; /* likewise */
    uint32_t scratch_at;
    uint32_t halt; /* the status that refuses further rows, or MLTL_OK */
};

MLTL_INLINE void *mltl_arena_at(mltl_monitor *monitor, uint32_t offset) { return (uint8_t *)monitor + offset; }

MLTL_INLINE mltl_stream *mltl_streams(mltl_monitor *monitor) { return mltl_arena_at(monitor, MLTL_MONITOR_BYTES); }

MLTL_INLINE void *mltl_register(mltl_monitor *monitor, uint32_t file, uint32_t index) {
    uint32_t bytes = MLTL_ONE_ROW ? 8u : monitor->register_bytes[file];
    return mltl_arena_at(monitor, monitor->registers_at[file] + index * bytes);
}

#endif
