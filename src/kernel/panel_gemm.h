/* SPDX-License-Identifier: BSD-3-Clause */
/* hpl_gemm_kernel for a panel's tall, narrow products, where packing would cost more than it saves.
 * Vectors run down the columns, so the register block sees the transposed product. */
#pragma once

#include "kernel/micro.h"

enum { PANEL_VECTORS = 3, PANEL_ROWS = PANEL_VECTORS * LANES, PANEL_COLS = LANES };

/* One band of `vectors` vectors' rows, across all n columns. */
INLINE void panel_band(int64_t vectors, int64_t n, int64_t k, const double *a, int64_t lda,
                       const double *b, int64_t ldb, double *c, int64_t ldc)
{
    const micro_strides cached = {ldb, 1, lda, 0};
    const micro_strides first = {ldb, 1, lda, 2L * PANEL_ROWS};
    int64_t j = 0;
    if (n >= PANEL_COLS) {
        micro(PANEL_COLS, vectors, k, b, a, first, c, ldc);
        j = PANEL_COLS;
    }
    for (; j + PANEL_COLS <= n; j += PANEL_COLS)
        micro(PANEL_COLS, vectors, k, b + j * ldb, a, cached, c + j * ldc, ldc);
    for (; j + 2 <= n; j += 2)
        micro(2, vectors, k, b + j * ldb, a, cached, c + j * ldc, ldc);
    if (j < n)
        micro(1, vectors, k, b + j * ldb, a, cached, c + j * ldc, ldc);
}

static void panel_gemm(int64_t m, int64_t n, int64_t k, const double *a, int64_t lda,
                       const double *b, int64_t ldb, double *c, int64_t ldc)
{
    int64_t i = 0;
    for (; i + PANEL_ROWS <= m; i += PANEL_ROWS)
        panel_band(PANEL_VECTORS, n, k, a + i, lda, b, ldb, c + i, ldc);
    for (; i + LANES <= m; i += LANES)
        panel_band(1, n, k, a + i, lda, b, ldb, c + i, ldc);
    for (; i < m; i++) {
        for (int64_t j = 0; j < n; j++) {
            double sum = 0;
            for (int64_t p = 0; p < k; p++)
                sum += a[p * lda + i] * b[j * ldb + p];
            c[j * ldc + i] -= sum;
        }
    }
}
