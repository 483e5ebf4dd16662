/* SPDX-License-Identifier: BSD-3-Clause */
/* The portable set, which leaves the heavy arithmetic to the BLAS. U is stored by rows. */
#include "kernel/sets.h"

#include "kernel/cblas.h"
#include "kernel/column.h"
#include "kernel/transpose.h"

#include <string.h>

enum { UNIT = 24 };

/* The BLAS packs both operands again in every call, so tiles are large: about a Gflop at any depth.
 */
static hpl_tile largest(int64_t k)
{
    const int64_t side = hpl_clamp(1000 / (int64_t)sqrt((double)k), 16, 64) * UNIT;
    return (hpl_tile){.m = side, .n = side};
}

/* Seen by columns, u holds U's transpose. Halving turns most of the solve into multiplication,
 * which every BLAS does faster. */
static void solve_transposed(int k, int n, const double *l, int ldl, double *u, int ldu)
{
    if (k <= 32) {
        HPL_BLAS_CALL(cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasUnit, n,
                                  k, 1, l, ldl, u, ldu));
        return;
    }
    const int half = (k / 2 + 7) / 8 * 8;
    double *rest = u + (int64_t)half * ldu;
    solve_transposed(half, n, l, ldl, u, ldu);
    HPL_BLAS_CALL(cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, k - half, half, -1, u,
                              ldu, l + half, ldl, 1, rest, ldu));
    solve_transposed(k - half, n, l + (int64_t)half * ldl + half, ldl, rest, ldu);
}

static void solve(const hpl_step *step, int64_t j, int64_t n, double *work)
{
    (void)work;
    const size_t bytes = (size_t)n * sizeof(double);
    double *u = step->u + j;
    for (int64_t i = 0; i < step->k; i++)
        memcpy(u + i * step->ld_u, step->source + step->to_u[i].from * step->ld_source + j, bytes);
    for (int64_t i = 0; i < step->displaced; i++)
        memcpy(step->c + step->to_c[i].to * step->ld_c + j,
               step->source + step->to_c[i].from * step->ld_source + j, bytes);
    solve_transposed((int)step->k, (int)n, step->l11, (int)step->ld_l11, u, (int)step->ld_u);
    for (int64_t i = 0; i < step->k && step->top; i++)
        memcpy(step->top + i * step->ld_top + j, u + i * step->ld_u, bytes);
}

static void multiply(const hpl_step *step, hpl_tile tile, bool again, double *work)
{
    (void)again, (void)work;
    HPL_BLAS_CALL(cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)tile.m, (int)tile.n,
                              (int)step->k, -1, step->l21 + tile.i, (int)step->ld_l21,
                              step->u + tile.j, (int)step->ld_u, 1,
                              step->c + tile.i * step->ld_c + tile.j, (int)step->ld_c));
}

static void panel_gemm(int64_t m, int64_t n, int64_t k, const double *a, int64_t lda,
                       const double *b, int64_t ldb, double *c, int64_t ldc)
{
    HPL_BLAS_CALL(cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)m, (int)n, (int)k, -1,
                              a, (int)lda, b, (int)ldb, 1, c, (int)ldc));
}

const hpl_kernels hpl_kernels_blas = {
    .name = "blas",
    .rounds_by_shape = true,
    .unit = {UNIT, UNIT},
    .largest = largest,
    .solve = solve,
    .multiply = multiply,
    .panel_gemm = panel_gemm,
    .column = column,
    .transpose = transpose,
};

void hpl_solve_lower(int64_t k, int64_t n, const double *l, int64_t ldl, double *b, int64_t ldb)
{
    HPL_BLAS_CALL(cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, (int)k,
                              (int)n, 1, l, (int)ldl, b, (int)ldb));
}
