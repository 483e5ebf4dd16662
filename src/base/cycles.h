/* SPDX-License-Identifier: BSD-3-Clause */
/* A permutation of rows as a list of its cycles. Device kernels include this file too. */
#pragma once

#include "base/axis.h"

/* One element of the list. Each row of a cycle gets the contents of the next, and the last gets the
 * first's. */
typedef struct {
    int32_t row;
    int32_t length; /* of the cycle that starts here; otherwise 0 */
} hpl_cycle_row;

/* Applies one cycle to a column whose elements are `stride` apart. */
HPL_ANYWHERE void hpl_rotate(double *column, int64_t stride, const hpl_cycle_row *cycle)
{
    const int last = cycle->length - 1;
    const double first = column[cycle[0].row * stride];
    for (int i = 0; i < last; i++)
        column[cycle[i].row * stride] = column[cycle[i + 1].row * stride];
    column[cycle[last].row * stride] = first;
}
