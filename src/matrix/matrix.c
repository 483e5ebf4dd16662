/* SPDX-License-Identifier: BSD-3-Clause */
#include "matrix/matrix.h"

#include "base/arith.h"

void hpl_matrix_create(hpl_matrix *a, hpl_pool *pool, int64_t n, int64_t nb, hpl_place place)
{
    *a = (hpl_matrix){.n = n, .rows = {nb, place.p, place.row}, .cols = {nb, place.q, place.col}};
    a->local_rows = hpl_axis_local(a->rows, n);
    a->local_cols = hpl_axis_local(a->cols, n);
    a->has_b = hpl_axis_owner(a->cols, n) == place.col;

    const int64_t cols = a->local_cols + a->has_b;
    const int64_t ld = hpl_padded(cols);
    const hpl_view memory = hpl_pool_vector(pool, a->local_rows * ld);
    a->slab = hpl_view_shaped(memory, a->local_rows, cols, ld, HPL_BY_ROWS);
}

void hpl_matrix_generate(const hpl_matrix *a, hpl_device *device)
{
    hpl_generate(device, HPL_QUEUE_BULK, (hpl_origin){a->n, a->rows, a->cols, 0, 0}, a->slab);
}

int64_t hpl_matrix_blocks(const hpl_matrix *a)
{
    return hpl_ceil_div(a->local_cols, a->cols.nb) + a->has_b;
}

int64_t hpl_matrix_blocks_before(const hpl_matrix *a, int64_t global)
{
    return hpl_ceil_div(hpl_axis_local(a->cols, hpl_min(global * a->cols.nb, a->n)), a->cols.nb);
}

static int64_t first_column(const hpl_matrix *a, int64_t block)
{
    if (block == hpl_matrix_blocks(a))
        return a->slab.cols;
    return hpl_min(block * a->cols.nb, a->local_cols);
}

hpl_view hpl_matrix_view(const hpl_matrix *a, int64_t first, int64_t end)
{
    const int64_t j = first_column(a, first);
    return hpl_view_cols(a->slab, j, first_column(a, end) - j);
}
