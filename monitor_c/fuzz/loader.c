/* libFuzzer target: any bytes as bytecode, with the envelope made right, and a run of whatever loads. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "../core/bytecode.h"
#include "detail/words.h"
#include "engine.h"
#include "printer.h"
#include "tallies.h"

enum { MAX_ARENA_BYTES = 1 << 20, MAX_ROWS = 200, FEEDS = 10 };

typedef struct witness {
    mltl_tallies *tallies;
    mltl_printer *printer;
} witness;

static void set_field(uint8_t *code, uint32_t field, uint32_t value) {
    for (unsigned i = 0; i < 4; i++) code[MLTL_BYTES(field) + i] = (uint8_t)(value >> 8 * i);
}

/* Gives the checksum. */
static uint32_t seal(uint8_t *code, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t at = MLTL_BYTES(MLTL_HEADER_CHECKSUM + 1); at < size; at++) {
        crc ^= code[at];
        for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xEDB88320u : crc >> 1;
    }
    set_field(code, MLTL_HEADER_SIZE, (uint32_t)size);
    set_field(code, MLTL_HEADER_CHECKSUM, ~crc);
    return crc;
}

static uint32_t draw(uint64_t *seed, uint32_t below) {
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*seed >> 32) % below;
}

/* The sinks rely on batches that follow each other without gaps. */
static void take(void *context, const mltl_batch *batch) {
    witness *seen = context;
    if (batch->id >= seen->tallies->count || !batch->count ||
        batch->first != seen->tallies->of[batch->id].decided)
        abort();
    mltl_tallies_take(seen->tallies, batch);
    mltl_printer_take(seen->printer, batch);
}

/* A spec with a moving window must ignore a row of several steps, and go on. */
static mltl_status feed_span(mltl_monitor *monitor, uint64_t steps, witness *seen) {
    uint64_t before = mltl_steps(monitor);
    mltl_status status = mltl_feed_span(monitor, steps, take, seen);
    if (status != MLTL_NEEDS_SINGLE_STEPS) return status;
    if (steps == 1 || mltl_steps(monitor) != before) abort();
    return MLTL_OK;
}

static void run(mltl_engine *engine, witness *seen, uint64_t *seed) {
    mltl_status status = MLTL_OK;
    for (int feed = 0; feed < FEEDS && status == MLTL_OK; feed++) {
        uint32_t rows = 1 + draw(seed, engine->block_rows), variety = 1 + draw(seed, 256);
        for (uint32_t i = 0; i < engine->signal_count; i++) {
            mltl_type type = engine->signals[i].type;
            size_t size = type == MLTL_BOOL ? (rows + 7) / 8 : rows * mltl_cell_bytes(type);
            while (size--) ((uint8_t *)engine->columns[i])[size] = (uint8_t)-draw(seed, variety);
        }
        status = draw(seed, 3) ? mltl_feed(engine->monitor, rows, take, seen)
                               : feed_span(engine->monitor, 1 + draw(seed, 1u << draw(seed, 15)), seen);
    }
    if (status == MLTL_OK) status = mltl_feed_end(engine->monitor, take, seen);
    if (status != MLTL_OK && status != MLTL_STALLED) abort();
    for (uint32_t id = 0; id < seen->tallies->count && status == MLTL_OK; id++)
        if (seen->tallies->of[id].decided > mltl_steps(engine->monitor)) abort();
    mltl_printer_flush(seen->printer);
    mltl_reset(engine->monitor);
    mltl_step(engine->monitor, NULL, NULL);
}

/* Loaded names and column numbers go to the reader too. */
static void read_trace(mltl_engine *engine, const char *text) {
    mltl_reader *reader = mltl_engine_reader(engine, "trace", false);
    mltl_reading state;
    memcpy(mltl_reader_space(reader), text, strlen(text));
    mltl_reader_supply(reader, strlen(text));
    mltl_engine_drain(engine, reader, &state, NULL, NULL);
    mltl_reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static int discard;
    if (!discard) discard = open("/dev/null", O_WRONLY);
    size_t arena_bytes;
    mltl_check(data, size, 1, &arena_bytes);
    if (size < MLTL_BYTES(MLTL_HEADER_CHECKSUM + 1)) return 0;

    uint8_t *code = memcpy(malloc(size), data, size);
    uint64_t seed = seal(code, size);
    uint32_t block_rows = draw(&seed, 2) ? 1 : 1 + draw(&seed, MAX_ROWS);
    if (mltl_check(code, size, block_rows, &arena_bytes) == MLTL_OK && arena_bytes <= MAX_ARENA_BYTES) {
        mltl_engine *engine = mltl_engine_new(code, size, block_rows);
        witness seen = {mltl_tallies_new(mltl_requirement_count(code), 3),
                        mltl_printer_new(code, discard, true)};
        run(engine, &seen, &seed);
        if (!draw(&seed, 8))
            read_trace(engine, draw(&seed, 2) ? "p,q,n,x,gear\n1,0,5,2.5,Park\n" : "1,0,1,1,0\n");
        mltl_printer_free(seen.printer);
        mltl_tallies_free(seen.tallies);
        mltl_engine_free(engine);
    }
    free(code);
    return 0;
}
