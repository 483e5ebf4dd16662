/* SPDX-License-Identifier: BSD-3-Clause */
/* Spreads prefetches evenly over some arithmetic. A burst of misses would hold up its loads. */
#pragma once

#include "kernel/simd.h"

#include <stdbool.h>

/* `count` prefetches over `work` units of arithmetic. */
typedef struct {
    int64_t count, work;
    int64_t credit; /* the prefetches that are due, times `work` */
} spread;

INLINE void spread_advance(spread *over, int64_t work)
{
    over->credit += work * over->count;
}

/* Whether a prefetch is due. It then counts as done. */
INLINE bool spread_take(spread *over)
{
    if (over->credit < over->work)
        return false;
    over->credit -= over->work;
    return true;
}
