/* SPDX-License-Identifier: BSD-3-Clause */
/* hpl_transpose_kernel, for whichever vector the including file is compiled for. */
#pragma once

#include "kernel/simd.h"

#include <stdbool.h>

/* Eight doubles are a cache line: each line of either side is touched once. */
enum { TRANSPOSE_EDGE = 8 };

#ifdef __AVX2__
INLINE void transpose_4x4(const double *from, int64_t ld_from, double *to, int64_t ld_to)
{
    __m256d row[4];
    UNROLL_FULLY
    for (int64_t i = 0; i < 4; i++)
        row[i] = _mm256_loadu_pd(from + i * ld_from);
    const __m256d even01 = _mm256_unpacklo_pd(row[0], row[1]);
    const __m256d odd01 = _mm256_unpackhi_pd(row[0], row[1]);
    const __m256d even23 = _mm256_unpacklo_pd(row[2], row[3]);
    const __m256d odd23 = _mm256_unpackhi_pd(row[2], row[3]);
    _mm256_storeu_pd(to, _mm256_permute2f128_pd(even01, even23, 0x20));
    _mm256_storeu_pd(to + ld_to, _mm256_permute2f128_pd(odd01, odd23, 0x20));
    _mm256_storeu_pd(to + 2 * ld_to, _mm256_permute2f128_pd(even01, even23, 0x31));
    _mm256_storeu_pd(to + 3 * ld_to, _mm256_permute2f128_pd(odd01, odd23, 0x31));
}
#else
INLINE void transpose_4x4(const double *from, int64_t ld_from, double *to, int64_t ld_to)
{
    for (int64_t j = 0; j < 4; j++)
        for (int64_t i = 0; i < 4; i++)
            to[j * ld_to + i] = from[i * ld_from + j];
}
#endif

/* Also prefetches the block below. */
INLINE void transpose_8x8(const double *from, int64_t ld_from, double *to, int64_t ld_to)
{
    UNROLL_FULLY
    for (int64_t line = 0; line < TRANSPOSE_EDGE; line++)
        __builtin_prefetch(from + (TRANSPOSE_EDGE + line) * ld_from, 0, 2);
    transpose_4x4(from, ld_from, to, ld_to);
    transpose_4x4(from + 4 * ld_from, ld_from, to + 4, ld_to);
    transpose_4x4(from + 4, ld_from, to + 4 * ld_to, ld_to);
    transpose_4x4(from + 4 * ld_from + 4, ld_from, to + 4 * ld_to + 4, ld_to);
}

static void transpose_blocks(int64_t m, int64_t n, const double *from, int64_t ld_from, double *to,
                             int64_t ld_to)
{
    for (int64_t i = 0; i < m; i += TRANSPOSE_EDGE) {
        for (int64_t j = 0; j < n; j += TRANSPOSE_EDGE) {
            double *out = to + j * ld_to + i;
            UNROLL_FULLY
            for (int64_t line = 0; line < TRANSPOSE_EDGE; line++)
                __builtin_prefetch(out + line * ld_to + TRANSPOSE_EDGE, 1, 2);
            transpose_8x8(from + i * ld_from + j, ld_from, out, ld_to);
        }
    }
}

#ifdef __AVX2__
/* The same with streaming stores, which spare reading the lines of a large panel from memory only
 * to overwrite them. Returns false, having done nothing, if `to` is unaligned or its rows span
 * less than 4 MiB. */
static bool stream_blocks(int64_t m, int64_t n, const double *from, int64_t ld_from, double *to,
                          int64_t ld_to)
{
    enum { LARGE = (4 << 20) / sizeof(double) };
    if (n * ld_to < LARGE || (uintptr_t)to % 64 != 0 || ld_to % TRANSPOSE_EDGE != 0)
        return false;
    for (int64_t i = 0; i < m; i += TRANSPOSE_EDGE) {
        for (int64_t j = 0; j < n; j += TRANSPOSE_EDGE) {
            double block[TRANSPOSE_EDGE * TRANSPOSE_EDGE];
            transpose_8x8(from + i * ld_from + j, ld_from, block, TRANSPOSE_EDGE);
            UNROLL_FULLY
            for (int64_t line = 0; line < TRANSPOSE_EDGE; line++) {
                double *out = to + (j + line) * ld_to + i;
                _mm256_stream_pd(out, _mm256_loadu_pd(block + line * TRANSPOSE_EDGE));
                _mm256_stream_pd(out + 4, _mm256_loadu_pd(block + line * TRANSPOSE_EDGE + 4));
            }
        }
    }
    _mm_sfence(); /* streaming stores are not ordered like others */
    return true;
}
#else
#define stream_blocks(...) false
#endif

static void transpose(int64_t m, int64_t n, const double *from, int64_t ld_from, double *to,
                      int64_t ld_to)
{
    const int64_t whole_m = m - m % TRANSPOSE_EDGE;
    const int64_t whole_n = n - n % TRANSPOSE_EDGE;
    if (!stream_blocks(whole_m, whole_n, from, ld_from, to, ld_to))
        transpose_blocks(whole_m, whole_n, from, ld_from, to, ld_to);
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = i < whole_m ? whole_n : 0; j < n; j++)
            to[j * ld_to + i] = from[i * ld_from + j];
}
