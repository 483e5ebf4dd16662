/* SPDX-License-Identifier: BSD-3-Clause */
/* hpl_column_kernel, for whichever vector the including file is compiled for. */
#pragma once

#include "base/arith.h"
#include "kernel/simd.h"

#include <math.h>

/* The search keeps only each stretch's largest magnitude, and rereads the stretch that won. */
enum { COLUMN_VECTORS = 4, COLUMN_STRIDE = COLUMN_VECTORS * LANES, COLUMN_STRETCH = 256 };

INLINE vec column_vectors(int64_t k, double *l, int64_t ld, double scale, const double *u, vec top)
{
    double *x = l + k * ld;
    vec sum[COLUMN_VECTORS];
    UNROLL_FULLY
    for (int64_t v = 0; v < COLUMN_VECTORS; v++)
        sum[v] = vec_load(x + v * LANES);
    for (int64_t p = 0; p < k - 1; p++) {
        UNROLL_FULLY
        for (int64_t v = 0; v < COLUMN_VECTORS; v++)
            sum[v] -= vec_load(l + p * ld + v * LANES) * u[p];
    }
    if (k > 0) {
        const double last = u[k - 1];
        UNROLL_FULLY
        for (int64_t v = 0; v < COLUMN_VECTORS; v++) {
            const vec scaled = vec_load(x - ld + v * LANES) * scale;
            sum[v] -= scaled * last;
            vec_store(x - ld + v * LANES, scaled);
            vec_store(x + v * LANES, sum[v]);
        }
    }
    const vec low = vec_max(vec_abs(sum[0]), vec_abs(sum[1]));
    const vec high = vec_max(vec_abs(sum[2]), vec_abs(sum[3]));
    return vec_max(vec_max(low, high), top);
}

/* Returns the largest magnitude in x. */
INLINE double column_stretch(int64_t m, int64_t k, double *l, int64_t ld, double scale,
                             const double *u)
{
    double *x = l + k * ld;
    vec tops = {0};
    double top = 0;
    int64_t i = 0;
    for (; i + COLUMN_STRIDE <= m; i += COLUMN_STRIDE)
        tops = column_vectors(k, l + i, ld, scale, u, tops);
    for (; i < m; i++) {
        if (k > 0)
            x[i - ld] *= scale;
        for (int64_t p = 0; p < k; p++)
            x[i] -= l[p * ld + i] * u[p];
        top = fabs(x[i]) > top ? fabs(x[i]) : top;
    }
    for (int lane = 0; lane < LANES; lane++)
        top = tops[lane] > top ? tops[lane] : top;
    return top;
}

static int64_t column(int64_t m, int64_t k, double *l, int64_t ld, double scale, const double *u)
{
    double best = -1;
    int64_t best_stretch = 0;
    for (int64_t i = 0; i < m; i += COLUMN_STRETCH) {
        const double top = column_stretch(hpl_min(COLUMN_STRETCH, m - i), k, l + i, ld, scale, u);
        if (top > best) {
            best = top;
            best_stretch = i;
        }
    }
    for (int64_t i = best_stretch; i < m; i++)
        if (fabs(l[k * ld + i]) == best)
            return i;
    return 0; /* nothing but NaNs */
}
