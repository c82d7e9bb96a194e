/* MLTL_ASSERT states an invariant of the core. No bytecode and no input can break one: a failure means a fault
 * in the core, or damage to its arena.
 *
 * By default it compiles to nothing. -DMLTL_ASSERTIONS makes it the C library's assert, as in the tests and the
 * fuzzers. To call your own fault handler, define MLTL_ASSERT(condition) before any of the core's headers. */
#ifndef MLTL_ASSERTIONS_H
#define MLTL_ASSERTIONS_H

#ifndef MLTL_ASSERT
#ifdef MLTL_ASSERTIONS
#include <assert.h>
#define MLTL_ASSERT(condition) assert(condition)
#else
#define MLTL_ASSERT(condition) ((void)0)
#endif
#endif

#endif
