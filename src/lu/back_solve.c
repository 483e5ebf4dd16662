/* SPDX-License-Identifier: BSD-3-Clause */
/* Solves U x = b from the last block up. Each rank keeps its own part of b - U x, so a block of x
 * costs a sum along its process row and a broadcast down its process column. */
#include "lu/state.h"

#include "base/arith.h"

static const hpl_queue QUEUE = HPL_QUEUE_URGENT;

/* The elements of a vector, laid out along `axis`, that fall in global blocks first to end - 1. */
static hpl_staged blocks_of(const hpl_lu *lu, hpl_staged vector, hpl_axis axis, int64_t first,
                            int64_t end)
{
    return hpl_staged_range(vector, hpl_axis_local(axis, first * axis.nb),
                            hpl_axis_local(axis, hpl_min(end * axis.nb, lu->a.n)));
}

static void wait_for_download(hpl_lu *lu)
{
    HPL_LU_WAIT_UNTIL(lu, hpl_event_done(lu->engine.device, lu->mark));
}

static void start_from_b(hpl_lu *lu)
{
    hpl_device *device = lu->engine.device;
    if (lu->a.has_b) {
        const int64_t blocks = hpl_matrix_blocks(&lu->a);
        hpl_copy(device, QUEUE, hpl_matrix_view(&lu->a, blocks - 1, blocks),
                 hpl_view_transposed(lu->y.device));
        hpl_download(device, QUEUE, lu->y);
    } else {
        for (int64_t i = 0; i < lu->y.host.cols; i++)
            *hpl_view_at(lu->y.host, 0, i) = 0;
        hpl_upload(device, QUEUE, lu->y);
    }
    hpl_event_record(device, QUEUE, lu->mark);
}

/* Sums block k of y along the process row, into the root's block of x. */
static void sum_block(hpl_lu *lu, int64_t k, hpl_view x, int root)
{
    const hpl_view y = blocks_of(lu, lu->y, lu->a.rows, k, k + 1).host;
    MPI_Request request;
    wait_for_download(lu);
    MPI_Ireduce(hpl_view_at(y, 0, 0), x.cols > 0 ? hpl_view_at(x, 0, 0) : NULL, (int)y.cols,
                MPI_DOUBLE, MPI_SUM, root, lu->grid.row, &request);
    hpl_lu_wait_for_request(lu, &request);
}

/* y -= U x, in the rows of global blocks first to end - 1. */
static hpl_staged subtract(hpl_lu *lu, hpl_view u, hpl_view x, int64_t first, int64_t end)
{
    const hpl_staged y = blocks_of(lu, lu->y, lu->a.rows, first, end);
    const int64_t row = hpl_axis_local(lu->a.rows, first * lu->params.nb);
    hpl_gemv(lu->engine.device, QUEUE, hpl_view_rows(u, row, y.device.cols), x, y.device);
    return y;
}

/* The part of the process column that has block column k. */
static void solve_block(hpl_lu *lu, int64_t k, hpl_staged x, int root)
{
    hpl_device *device = lu->engine.device;
    const int64_t block = hpl_matrix_blocks_before(&lu->a, k);
    const hpl_view u = hpl_matrix_view(&lu->a, block, block + 1);
    const bool diagonal = root == lu->grid.place.row;
    if (diagonal) {
        const int64_t row = hpl_axis_local(lu->a.rows, k * lu->params.nb);
        hpl_upload(device, QUEUE, x);
        hpl_trsv(device, QUEUE, hpl_view_rows(u, row, u.cols), x.device);
        hpl_download(device, QUEUE, x);
        hpl_lu_wait_for_queue(lu, QUEUE);
    }
    MPI_Request request;
    MPI_Ibcast(hpl_view_at(x.host, 0, 0), (int)u.cols, MPI_DOUBLE, root, lu->grid.col, &request);
    hpl_lu_wait_for_request(lu, &request);
    if (!diagonal)
        hpl_upload(device, QUEUE, x);

    /* First the rows that are summed before this process column's next turn; the rest can wait. */
    const int64_t soon = hpl_max(k - lu->grid.place.q, 0);
    hpl_download(device, QUEUE, subtract(lu, u, x.device, soon, k));
    hpl_event_record(device, QUEUE, lu->mark);
    subtract(lu, u, x.device, 0, soon);
}

void hpl_lu_back_solve(hpl_lu *lu)
{
    start_from_b(lu);
    for (int64_t k = lu->steps - 1; k >= 0; k--) {
        const int row = hpl_axis_owner(lu->a.rows, k * lu->params.nb);
        const int col = hpl_axis_owner(lu->a.cols, k * lu->params.nb);
        const hpl_staged x = blocks_of(lu, lu->x, lu->a.cols, k, k + 1);
        if (row == lu->grid.place.row)
            sum_block(lu, k, x.host, col);
        if (col == lu->grid.place.col)
            solve_block(lu, k, x, row);
    }
}
