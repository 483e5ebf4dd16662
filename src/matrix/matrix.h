/* SPDX-License-Identifier: BSD-3-Clause */
/* A rank's share of [A|b], block-cyclic, with contiguous rows. Column n is b. */
#pragma once

#include "device/pool.h"
#include "grid/grid.h"

typedef struct {
    int64_t n;
    hpl_axis rows, cols;
    int64_t local_rows;
    int64_t local_cols; /* of A; b follows them on the ranks that have it */
    bool has_b;
    hpl_view slab;
} hpl_matrix;

/* The pool owns the memory. */
void hpl_matrix_create(hpl_matrix *a, hpl_pool *pool, int64_t n, int64_t nb, hpl_place place);
/* Queues the filling of the matrix on the bulk queue. */
void hpl_matrix_generate(const hpl_matrix *a, hpl_device *device);

/* The rank's columns come in blocks, and b is a block of its own, after those of A. */
int64_t hpl_matrix_blocks(const hpl_matrix *a);
/* How many of them come before global block column `global`, which may lie past the end of A. */
int64_t hpl_matrix_blocks_before(const hpl_matrix *a, int64_t global);
/* All local rows of local blocks first to end - 1. */
hpl_view hpl_matrix_view(const hpl_matrix *a, int64_t first, int64_t end);

/* How many local rows have a global index of `global` or more. */
static inline int64_t hpl_matrix_rows_from(const hpl_matrix *a, int64_t global)
{
    return a->local_rows - hpl_axis_local(a->rows, global);
}
