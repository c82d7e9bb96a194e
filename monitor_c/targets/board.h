/* What the replay program needs from an emulated board. */
#ifndef MLTL_BOARD_H
#define MLTL_BOARD_H

#include <stdint.h>

/* RAM that the C library does not use, for bytecode and the arena. */
#define MLTL_BOARD_SPARE_BYTES (UINT32_C(16) << 20)
uint8_t *mltl_board_spare_ram(void);

/* Executed instructions, as qemu counts them under -icount shift=0. */
void mltl_board_start_counting(void);
uint32_t mltl_board_instructions(void);

#endif
