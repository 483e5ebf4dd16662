/* SPDX-License-Identifier: BSD-3-Clause */
/* The operations that compute: a step of the elimination, and the back solve's two. */
#include "device/cuda/backend.h"

/* Larger triangles are halved, which turns most of a solve into DGEMM, in short launches. */
enum { TRSM_BLOCK = 128 };

/* u = inverse(l) u. Stored by rows, u is its transpose to cuBLAS, and l' divides it on the right.
 */
static void trsm(cublasHandle_t blas, hpl_view l, hpl_view u)
{
    const double one = 1;
    const bool by_cols = u.layout == HPL_BY_COLS;
    const hpl_view b = hpl_cuda_stored(u);
    hpl_cublas_check(hpl_cublas.trsm(blas, by_cols ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
                                     CUBLAS_FILL_MODE_LOWER, by_cols ? CUBLAS_OP_N : CUBLAS_OP_T,
                                     CUBLAS_DIAG_UNIT, (int)b.rows, (int)b.cols, &one,
                                     hpl_cuda_address(l), (int)hpl_cuda_stored(l).ld,
                                     hpl_cuda_address(b), (int)b.ld),
                     "trsm");
}

static void solve(hpl_cuda *cuda, hpl_queue queue, hpl_view l, hpl_view u)
{
    if (l.rows <= TRSM_BLOCK) {
        trsm(cuda->queues[queue].blas, l, u);
        return;
    }
    const int64_t half = hpl_round_up(l.rows / 2, TRSM_BLOCK);
    const int64_t rest = l.rows - half;
    const hpl_view upper = hpl_view_rows(u, 0, half);
    const hpl_view lower = hpl_view_rows(u, half, rest);
    solve(cuda, queue, hpl_view_block(l, 0, 0, half, half), upper);
    hpl_cuda_multiply(cuda, queue, hpl_view_block(l, half, 0, rest, half), upper, lower);
    solve(cuda, queue, hpl_view_block(l, half, half, rest, rest), lower);
}

void hpl_cuda_update(hpl_device *device, hpl_queue queue, const hpl_update *update)
{
    hpl_cuda *cuda = hpl_cuda_of(device);
    const bool trailing = !hpl_view_empty(update->to_u);
    const hpl_view u = trailing ? update->scratch : update->top;
    assert(update->l11.layout == HPL_BY_COLS && u.rows == update->l11.rows);

    hpl_cuda_span_start(cuda, queue);
    if (trailing) {
        hpl_cuda_launch_moves(cuda, queue, update->source, u, update->to_u);
        hpl_cuda_launch_moves(cuda, queue, update->source, update->c, update->to_c);
        hpl_cuda_span_end(cuda, queue, HPL_PHASE_EXCHANGE);
    }
    solve(cuda, queue, update->l11, u);
    if (trailing && !hpl_view_empty(update->top))
        hpl_cuda_launch_copy(cuda, queue, u, update->top);
    hpl_cuda_span_end(cuda, queue, HPL_PHASE_TRSM);
    hpl_cuda_multiply(cuda, queue, update->l21, u, update->c);
    hpl_cuda_span_end(cuda, queue, HPL_PHASE_GEMM);
}

void hpl_cuda_gemm(hpl_device *device, hpl_queue queue, hpl_view a, hpl_view b, hpl_view c)
{
    hpl_cuda *cuda = hpl_cuda_of(device);
    hpl_cuda_span_start(cuda, queue);
    hpl_cuda_multiply(cuda, queue, a, b, c);
    hpl_cuda_span_end(cuda, queue, HPL_PHASE_GEMM);
}

void hpl_cuda_gemv(hpl_device *device, hpl_queue queue, hpl_view a, hpl_view x, hpl_view y)
{
    hpl_cuda *cuda = hpl_cuda_of(device);
    hpl_cuda_span_start(cuda, queue);
    hpl_cuda_multiply(cuda, queue, a, hpl_view_transposed(x), hpl_view_transposed(y));
    hpl_cuda_span_end(cuda, queue, HPL_PHASE_BACK_SOLVE);
}

void hpl_cuda_trsv(hpl_device *device, hpl_queue queue, hpl_view u, hpl_view x)
{
    hpl_cuda *cuda = hpl_cuda_of(device);
    assert(u.layout == HPL_BY_ROWS);
    const hpl_view lower = hpl_cuda_stored(u);
    hpl_cuda_span_start(cuda, queue);
    hpl_cublas_check(hpl_cublas.trsv(cuda->queues[queue].blas, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
                                     CUBLAS_DIAG_NON_UNIT, (int)lower.rows, hpl_cuda_address(lower),
                                     (int)lower.ld, hpl_cuda_address(x), (int)hpl_col_stride(x)),
                     "trsv");
    hpl_cuda_span_end(cuda, queue, HPL_PHASE_BACK_SOLVE);
}
