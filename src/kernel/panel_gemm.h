/* SPDX-License-Identifier: BSD-3-Clause */
/* hpl_gemm_kernel for a panel's tall, narrow products. Vectors run down the columns, so the
 * register block sees the transposed product. Every element is rounded alike, wherever it lies in
 * c, so the result does not depend on how threads divide the product. */
#pragma once

#include "base/arith.h"
#include "kernel/micro.h"
#include "kernel/spread.h"

#include <stdalign.h>
#include <string.h>

enum {
    PANEL_VECTORS = 3,
    PANEL_ROWS = PANEL_VECTORS * LANES, /* in a band */
    PANEL_COLS = LANES == 4 ? 4 : 8,    /* AVX2 has 16 registers, and the others 32 */
    /* Many columns read a few rows at a time defeat the prefetcher. From this width on, it pays to
     * copy long runs of a's columns into the cache first. */
    PANEL_PACKS_FROM = 16,
    PANEL_PACKED_ROWS = 48,
    PANEL_PACKED_DEPTH = 128,
    PANEL_STRETCH = 8, /* steps of k between two turns to prefetch */
};

/* c -= a b in `bands` bands of rows, which lie `band_stride` apart in a. It takes blocks of `cols`
 * columns from column j on, and returns the first column that is left. */
INLINE int64_t panel_blocks(int64_t cols, int64_t j, int64_t vectors, int64_t bands, int64_t n,
                            int64_t k, const double *a, int64_t band_stride, micro_strides strides,
                            const double *b, double *c, int64_t ldc)
{
    const int64_t ldb = strides.a_row;
    for (; j + cols <= n; j += cols)
        for (int64_t i = 0; i < bands; i++)
            micro(cols, vectors, k, b + j * ldb, a + i * band_stride, strides,
                  c + j * ldc + i * vectors * LANES, ldc);
    return j;
}

/* The same for all n columns. A block of one column has too few sums to hide an FMA's latency, so
 * it takes only what is left. */
INLINE void panel_bands(int64_t vectors, int64_t bands, int64_t n, int64_t k, const double *a,
                        int64_t band_stride, micro_strides strides, const double *b, double *c,
                        int64_t ldc)
{
    int64_t j =
        panel_blocks(PANEL_COLS, 0, vectors, bands, n, k, a, band_stride, strides, b, c, ldc);
    if (PANEL_COLS > 4)
        j = panel_blocks(4, j, vectors, bands, n, k, a, band_stride, strides, b, c, ldc);
    panel_blocks(1, j, vectors, bands, n, k, a, band_stride, strides, b, c, ldc);
}

/* The rows below, in one column. The rows above have had the first cache line. */
INLINE void panel_prefetch_below(const double *column)
{
    UNROLL_FULLY
    for (int64_t i = 7; i < PANEL_PACKED_ROWS; i += 8)
        __builtin_prefetch(column + PANEL_PACKED_ROWS + i);
}

/* c -= a b in up to PANEL_PACKED_ROWS rows. Meanwhile the next rows of a and c come from memory. */
static __attribute__((noinline)) void panel_gemm_packed(int64_t bands, int64_t n, int64_t k,
                                                        const double *a, int64_t lda,
                                                        const double *b, int64_t ldb, double *c,
                                                        int64_t ldc)
{
    alignas(64) double packed[PANEL_PACKED_ROWS * PANEL_PACKED_DEPTH];
    for (int64_t p = 0; p < k; p++)
        for (int64_t i = 0; i < bands; i++)
            vec_copy(packed + (i * k + p) * PANEL_ROWS, a + p * lda + i * PANEL_ROWS, PANEL_ROWS);

    const micro_strides strides = {ldb, 1, PANEL_ROWS, 0};
    const int64_t whole = n - n % PANEL_COLS;
    spread columns = {.count = k + n, .work = whole / PANEL_COLS * bands * k};
    for (int64_t j = 0, next = 0; j < whole; j += PANEL_COLS) {
        for (int64_t i = 0; i < bands; i++) {
            micro_block x;
            micro_clear(PANEL_COLS, PANEL_VECTORS, x);
#pragma GCC unroll 1
            for (int64_t p = 0; p < k; p += PANEL_STRETCH) {
                const int64_t steps = hpl_min(PANEL_STRETCH, k - p);
                for (spread_advance(&columns, steps); spread_take(&columns); next++)
                    panel_prefetch_below(next < k ? a + next * lda : c + (next - k) * ldc);
                micro_steps(PANEL_COLS, PANEL_VECTORS, steps, b + j * ldb + p,
                            packed + (i * k + p) * PANEL_ROWS, strides, x);
            }
            micro_add(PANEL_COLS, PANEL_VECTORS, x, c + j * ldc + i * PANEL_ROWS, ldc);
        }
    }
    panel_bands(PANEL_VECTORS, bands, n - whole, k, packed, k * PANEL_ROWS, strides,
                b + whole * ldb, c + whole * ldc, ldc);
}

/* With k = 1 a register block would do little but load and store. */
static void panel_rank_1(int64_t m, int64_t n, const double *a, const double *b, int64_t ldb,
                         double *restrict c, int64_t ldc)
{
    enum { CACHED_ROWS = 512 };
    for (int64_t first = 0; first < m; first += CACHED_ROWS) {
        const int64_t end = hpl_min(first + CACHED_ROWS, m);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = first; i < end; i++)
                c[j * ldc + i] -= a[i] * b[j * ldb];
    }
}

/* c -= a b in fewer than LANES rows, which are padded to a vector. */
static void panel_last_rows(int64_t m, int64_t n, int64_t k, const double *a, int64_t lda,
                            const double *b, int64_t ldb, double *c, int64_t ldc)
{
    alignas(64) double padded[LANES * PANEL_PACKED_DEPTH], negated[LANES * PANEL_COLS];
    for (int64_t p = 0; p < k; p++)
        for (int64_t i = 0; i < LANES; i++)
            padded[p * LANES + i] = i < m ? a[p * lda + i] : 0;
    for (int64_t first = 0; first < n; first += PANEL_COLS) {
        const int64_t cols = hpl_min(PANEL_COLS, n - first);
        memset(negated, 0, sizeof negated);
        panel_bands(1, 1, cols, k, padded, 0, (micro_strides){ldb, 1, LANES, 0}, b + first * ldb,
                    negated, LANES);
        for (int64_t j = 0; j < cols; j++)
            for (int64_t i = 0; i < m; i++)
                c[(first + j) * ldc + i] += negated[j * LANES + i];
    }
}

/* c -= a b with a where it lies, for a k of at most PANEL_PACKED_DEPTH. */
static void panel_gemm_in_place(int64_t m, int64_t n, int64_t k, const double *a, int64_t lda,
                                const double *b, int64_t ldb, double *c, int64_t ldc)
{
    const micro_strides in_place = {ldb, 1, lda, 0};
    const int64_t whole = m - m % PANEL_ROWS, last = m - m % LANES;
    KEEP_IN_REGISTER(k); /* if gcc knows its range, it keeps the AVX-512 block on the stack */
    for (int64_t i = 0; i < whole; i += PANEL_ROWS)
        panel_bands(PANEL_VECTORS, 1, n, k, a + i, 0, in_place, b, c + i, ldc);
    panel_bands(1, (last - whole) / LANES, n, k, a + whole, LANES, in_place, b, c + whole, ldc);
    if (last < m)
        panel_last_rows(m - last, n, k, a + last, lda, b, ldb, c + last, ldc);
}

static void panel_gemm(int64_t m, int64_t n, int64_t k, const double *a, int64_t lda,
                       const double *b, int64_t ldb, double *c, int64_t ldc)
{
    if (k == 1) {
        panel_rank_1(m, n, a, b, ldb, c, ldc);
        return;
    }
    const int64_t packed = n >= PANEL_PACKS_FROM ? m - m % PANEL_ROWS : 0;
    for (int64_t i = 0; i < packed; i += PANEL_PACKED_ROWS)
        for (int64_t p = 0; p < k; p += PANEL_PACKED_DEPTH)
            panel_gemm_packed(hpl_min(PANEL_PACKED_ROWS, packed - i) / PANEL_ROWS, n,
                              hpl_min(PANEL_PACKED_DEPTH, k - p), a + p * lda + i, lda, b + p, ldb,
                              c + i, ldc);
    for (int64_t p = 0; p < k && packed < m; p += PANEL_PACKED_DEPTH)
        panel_gemm_in_place(m - packed, n, hpl_min(PANEL_PACKED_DEPTH, k - p), a + p * lda + packed,
                            lda, b + p, ldb, c + packed, ldc);
}
