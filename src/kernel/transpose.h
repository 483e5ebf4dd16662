/* SPDX-License-Identifier: BSD-3-Clause */
/* hpl_transpose_kernel, for whichever vector the including file is compiled for. */
#pragma once

#include "kernel/simd.h"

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

static void transpose(int64_t m, int64_t n, const double *from, int64_t ld_from, double *to,
                      int64_t ld_to)
{
    const int64_t whole_m = m - m % TRANSPOSE_EDGE;
    const int64_t whole_n = n - n % TRANSPOSE_EDGE;
    for (int64_t i = 0; i < whole_m; i += TRANSPOSE_EDGE) {
        for (int64_t j = 0; j < whole_n; j += TRANSPOSE_EDGE) {
            const double *in = from + i * ld_from + j;
            double *out = to + j * ld_to + i;
            UNROLL_FULLY
            for (int64_t line = 0; line < TRANSPOSE_EDGE; line++) {
                __builtin_prefetch(in + (TRANSPOSE_EDGE + line) * ld_from, 0, 2);
                __builtin_prefetch(out + line * ld_to + TRANSPOSE_EDGE, 1, 2);
            }
            transpose_4x4(in, ld_from, out, ld_to);
            transpose_4x4(in + 4 * ld_from, ld_from, out + 4, ld_to);
            transpose_4x4(in + 4, ld_from, out + 4 * ld_to, ld_to);
            transpose_4x4(in + 4 * ld_from + 4, ld_from, out + 4 * ld_to + 4, ld_to);
        }
    }
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = i < whole_m ? whole_n : 0; j < n; j++)
            to[j * ld_to + i] = from[i * ld_from + j];
}
