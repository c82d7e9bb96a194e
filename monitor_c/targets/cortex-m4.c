/* Start-up code for Arm's MPS2 board with the AN386 Cortex-M4 image. */
#include <unistd.h>

#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88u)
#define SYSTICK_CONTROL REGISTER(0xE000E010u)
#define SYSTICK_RELOAD REGISTER(0xE000E014u)
#define SYSTICK_VALUE REGISTER(0xE000E018u)
#define SYSTICK_MAX 0xFFFFFFu
#define INSTRUCTIONS_PER_TICK 40u /* a 25 MHz clock, and a nanosecond an instruction */
#define STACK_TOP 0x20400000u
#define EXIT_FAULT 139

void _start(void);

static void reset(void) {
    COPROCESSOR_ACCESS |= 0xFu << 20; /* the FPU */
    __asm__ volatile("dsb; isb");
    _start();
}

static void fault(void) { _exit(EXIT_FAULT); }

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t stack_top;
    void (*handlers[3])(void); /* reset, NMI, hard fault */
} vectors = {STACK_TOP, {reset, fault, fault}};

uint8_t *mltl_board_spare_ram(void) { return (uint8_t *)0x21000000u; }

void mltl_board_start_counting(void) {
    SYSTICK_RELOAD = SYSTICK_MAX;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = 5u; /* on, from the processor's clock */
}

uint32_t mltl_board_instructions(void) { return ((0u - SYSTICK_VALUE) & SYSTICK_MAX) * INSTRUCTIONS_PER_TICK; }
