/* SPDX-License-Identifier: BSD-3-Clause */
/* Device memory that is handed out in turn, round and round. Panels shrink, so it holds ever more
 * of them. If it has room for c of the longest and no later piece is longer than an earlier one,
 * any c pieces in a row lie apart. */
#pragma once

#include "base/view.h"

typedef struct {
    hpl_view memory; /* a vector */
    int64_t head;    /* where the last piece ended */
} hpl_ring;

static inline hpl_view hpl_ring_take(hpl_ring *ring, int64_t length)
{
    const int64_t first = ring->head + length <= ring->memory.cols ? ring->head : 0;
    ring->head = first + length;
    return hpl_view_cols(ring->memory, first, length);
}

static inline bool hpl_pieces_overlap(hpl_view a, hpl_view b)
{
    return a.offset < b.offset + b.cols && b.offset < a.offset + a.cols;
}
