/* SPDX-License-Identifier: BSD-3-Clause */
#pragma once

#include <stdlib.h>

static inline int hpl_compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Into rising order. */
static inline void hpl_sort(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, hpl_compare_doubles);
}
