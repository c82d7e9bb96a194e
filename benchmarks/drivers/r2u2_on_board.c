/* Counts the instructions of R2U2's steps on a board, through its public interface and with output off.
 * Reads r2u2.bin, and r2u2.in: for each row, each column as a double. Prints the worst and the total. */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"
#include "r2u2.h"

static r2u2_monitor_t monitor = R2U2_DEFAULT_MONITOR;

int main(void) {
    static const char types[] = COLUMN_TYPES; /* f for a float, i for an int or bool, - if unused */
    enum { COLUMNS = sizeof types - 1 };
    FILE *spec = fopen("r2u2.bin", "rb"), *rows = fopen("r2u2.in", "rb");
    double row[COLUMNS];
    int32_t whole[COLUMNS];
    unsigned long worst = 0, total = 0;
    if (!spec || !rows || !fread(mltl_board_spare_ram(), 1, MLTL_BOARD_SPARE_BYTES, spec)) exit(2);
    if (r2u2_load_specification(mltl_board_spare_ram(), &monitor) != R2U2_OK) exit(2);
    while (fread(row, sizeof row, 1, rows)) {
        for (size_t i = 0; i < COLUMNS; i++) whole[i] = (int32_t)row[i];
        mltl_board_start_counting();
        for (size_t i = 0; i < COLUMNS; i++) {
            if (types[i] == 'f') r2u2_load_float_signal(&monitor, i, row[i]);
            if (types[i] == 'i') r2u2_load_int_signal(&monitor, i, whole[i]);
        }
        r2u2_step(&monitor);
        unsigned long instructions = mltl_board_instructions();
        total += instructions;
        if (instructions > worst) worst = instructions;
    }
    printf("%lu %lu\n", worst, total);
    exit(0);
}
