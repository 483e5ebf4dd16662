/* SPDX-License-Identifier: BSD-3-Clause */
/* Which columns each step eliminates. Step k takes block column k. But the first block column may
 * be cut in two: step -1 then takes its left part, and step 0 the rest. */
#pragma once

#include "base/arith.h"

typedef struct {
    int64_t n, nb;
    int64_t first_width; /* of step -1; 0 if there is none */
} hpl_steps;

static inline int64_t hpl_first_step(hpl_steps steps)
{
    return steps.first_width > 0 ? -1 : 0;
}

/* The step's first column; n if it lies past the end. */
static inline int64_t hpl_step_start(hpl_steps steps, int64_t step)
{
    return step < 0 ? 0 : step == 0 ? steps.first_width : hpl_min(step * steps.nb, steps.n);
}

/* The block column that has its panel. */
static inline int64_t hpl_step_block(int64_t step)
{
    return hpl_max(step, 0);
}
