/* qemu's RISC-V `virt` board. picolibc brings the start-up code. */
#include "board.h"

static uint32_t started;

static uint32_t retired(void) {
    uint32_t count;
    __asm__ volatile("rdinstret %0" : "=r"(count));
    return count;
}

uint8_t *mltl_board_spare_ram(void) { return (uint8_t *)0x81000000u; }

void mltl_board_start_counting(void) { started = retired(); }

uint32_t mltl_board_instructions(void) { return retired() - started; }
