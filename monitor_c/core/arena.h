/* The arena: the monitor, stream states, the instructions' state, three register files, scratch, then the rings.
 * It holds offsets rather than pointers, and is sized in 64-bit units, so its size suits every target. */
#ifndef MLTL_ARENA_H
#define MLTL_ARENA_H

#include "bytecode.h"
#include "stream.h"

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
    mltl_host *host;          /* NULL unless one was attached */
    uint32_t faults;          /* divisions by zero, of which the first was at step `first_fault` */
    uint32_t block_rows;      /* from 1 to MLTL_MAX_BLOCK_ROWS */
    uint32_t instructions_at; /* in the bytecode; the other offsets are in the arena */
    uint32_t cells_at;
    uint32_t registers_at[MLTL_REGISTER_FILES];
    uint32_t scratch_at;
    uint32_t halt; /* the status that refuses further rows, or MLTL_OK */
    bool takes_spans; /* false if the bytecode has a moving window */
};

#define MLTL_WINDOW_HEAD_BYTES 32u
#define MLTL_COUNT_HEAD_BYTES 8u

/* The state that a moving window keeps: a multiple of 8 bytes. `file` is its operand's register file. */
MLTL_INLINE uint32_t mltl_window_bytes(uint32_t file, uint32_t length) {
    if (file == MLTL_BOOL) return MLTL_COUNT_HEAD_BYTES + (length + 63u) / 64u * 8u;
    return MLTL_WINDOW_HEAD_BYTES + length / 2u * (file == MLTL_INT ? 8u : 16u);
}

MLTL_INLINE void *mltl_arena_at(mltl_monitor *monitor, uint32_t offset) { return (uint8_t *)monitor + offset; }

MLTL_INLINE mltl_stream *mltl_streams(mltl_monitor *monitor) { return mltl_arena_at(monitor, MLTL_MONITOR_BYTES); }

/* The size of one register, and for bools also of a scratch buffer: a block's rows, in whole 64-bit units. */
MLTL_INLINE uint32_t mltl_register_bytes(const mltl_monitor *monitor, uint32_t file) {
    const uint32_t rows = MLTL_ONE_ROW ? 1u : monitor->block_rows;
    return 8u * (file == MLTL_BOOL ? (rows + 63u) / 64u : file == MLTL_INT ? (rows + 1u) / 2u : rows);
}

MLTL_INLINE void *mltl_register(mltl_monitor *monitor, uint32_t file, uint32_t index) {
    return mltl_arena_at(monitor, monitor->registers_at[file] + index * mltl_register_bytes(monitor, file));
}

#endif
