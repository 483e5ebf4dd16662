/* SPDX-License-Identifier: BSD-3-Clause */
/* Arithmetic on sizes and indices. */
#pragma once

#include <stdint.h>

#define HPL_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t hpl_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t hpl_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t hpl_clamp(int64_t a, int64_t low, int64_t high)
{
    return hpl_min(hpl_max(a, low), high);
}

static inline int64_t hpl_ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t hpl_round_up(int64_t a, int64_t multiple)
{
    return hpl_ceil_div(a, multiple) * multiple;
}
