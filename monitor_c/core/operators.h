/* The stream operators. Each decides all that its operands and its ring allow, then says what it holds. */
#ifndef MLTL_OPERATORS_H
#define MLTL_OPERATORS_H

#include "stream.h"

typedef struct mltl_node {
    mltl_stream *out;
    mltl_operand p; /* a unary operator has only q */
    mltl_operand q;
    uint32_t lower;
    uint32_t upper;
} mltl_node;

void mltl_connective(mltl_sweep *sweep, const mltl_node *node, bool exclusive);

/* `operands` is a list of `count` encoded operands in the bytecode. */
void mltl_count(mltl_sweep *sweep, const mltl_node *node, const uint8_t *operands, uint32_t count);

typedef enum mltl_window_kind { MLTL_WINDOW_FINALLY, MLTL_WINDOW_ONCE, MLTL_WINDOW_SINCE } mltl_window_kind;

void mltl_window(mltl_sweep *sweep, const mltl_node *node, mltl_window_kind kind);

void mltl_until(mltl_sweep *sweep, const mltl_node *node);

#endif
