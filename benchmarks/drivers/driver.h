/* What the timed programs share. Each is run as PROGRAM SPEC ROWS VERDICTS, which benchmarks/rivals.py describes. */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void require(int condition, const char *complaint) {
    if (condition) return;
    fprintf(stderr, "%s\n", complaint);
    exit(2);
}

static void *zeroed(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    require(memory != NULL, "out of memory");
    return memory;
}

static uint8_t *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, "cannot read an input file");
    *size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = zeroed(*size);
    require(fread(bytes, 1, *size, file) == *size && fclose(file) == 0, "cannot read an input file");
    return bytes;
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int conclude(const char *path, const uint8_t *verdicts, size_t rows, double seconds) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(verdicts, 1, rows, file) == rows && fclose(file) == 0, "cannot write the verdicts");
    printf("%.9f\n", seconds);
    return 0;
}
