/* SPDX-License-Identifier: BSD-3-Clause */
/* The register block that every multiplication of the packed sets comes down to. */
#pragma once

#include "kernel/simd.h"

#include <stdbool.h>

enum { MICRO_MAX_ROWS = 8, MICRO_MAX_VECTORS = 4 };

/* Where a block's operands are: a(i, p) = a[i * a_row + p * a_depth], and row p of b starts at
 * b + p * b_depth. Both are prefetched `ahead` steps of p before their use, if that is not 0. */
typedef struct {
    int64_t a_row, a_depth, b_depth, ahead;
} micro_strides;

typedef vec micro_block[MICRO_MAX_ROWS][MICRO_MAX_VECTORS];

/* A block has `rows` rows of `vectors` vectors. Those two are constants at each call, so that the
 * sums stay in registers. */
INLINE void micro_clear(int64_t rows, int64_t vectors, micro_block sum)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < rows; i++) {
#pragma GCC unroll 8
        for (int64_t v = 0; v < vectors; v++)
            sum[i][v] = (vec){0};
    }
}

INLINE void micro_prefetch_b(int64_t vectors, const double *b, micro_strides strides)
{
#pragma GCC unroll 8
    for (int64_t j = 0; j < vectors * LANES; j += 8)
        __builtin_prefetch(b + strides.ahead * strides.b_depth + j);
}

/* sum = a b, for k = 1. It is quicker than clearing the sums first. */
INLINE void micro_start(int64_t rows, int64_t vectors, const double *a, const double *b,
                        micro_strides strides, micro_block sum)
{
    if (strides.ahead)
        micro_prefetch_b(vectors, b, strides);
#pragma GCC unroll 8
    for (int64_t i = 0; i < rows; i++) {
#pragma GCC unroll 8
        for (int64_t v = 0; v < vectors; v++)
            sum[i][v] = a[i * strides.a_row] * vec_load(b + v * LANES);
    }
}

#if LANES == 4 && defined(__FMA__)
/* One step of a block of 4 x 3 vectors. It needs all 16 registers, and a compiler that is left to
 * assign them copies and reloads some. */
INLINE void micro_step_avx2(const double *a, int64_t a_row, const double *b, micro_block sum)
{
    register vec b0 __asm__("ymm12"), b1 __asm__("ymm13"), b2 __asm__("ymm14");
    __asm__ volatile("vmovupd %3, %0; vmovupd %4, %1; vmovupd %5, %2"
                     : "=x"(b0), "=x"(b1), "=x"(b2)
                     : "m"(*(const vec_unaligned *)b), "m"(*(const vec_unaligned *)(b + 4)),
                       "m"(*(const vec_unaligned *)(b + 8)));
#pragma GCC unroll 4
    for (int64_t i = 0; i < 4; i++)
        __asm__ volatile("vbroadcastsd %3, %%ymm15;"
                         "vfmadd231pd %4, %%ymm15, %0;"
                         "vfmadd231pd %5, %%ymm15, %1;"
                         "vfmadd231pd %6, %%ymm15, %2"
                         : "+x"(sum[i][0]), "+x"(sum[i][1]), "+x"(sum[i][2])
                         : "m"(a[i * a_row]), "x"(b0), "x"(b1), "x"(b2)
                         : "xmm15");
}
#endif

/* sum += a b, for k = 1. */
INLINE void micro_step(int64_t rows, int64_t vectors, const double *a, const double *b,
                       micro_strides strides, micro_block sum)
{
#if LANES == 4 && defined(__FMA__)
    if (rows == 4 && vectors == 3 && !strides.ahead) {
        micro_step_avx2(a, strides.a_row, b, sum);
        return;
    }
#endif
    vec row[MICRO_MAX_VECTORS];
#pragma GCC unroll 8
    for (int64_t v = 0; v < vectors; v++)
        row[v] = vec_load(b + v * LANES);
    if (strides.ahead)
        micro_prefetch_b(vectors, b, strides);
#pragma GCC unroll 8
    for (int64_t i = 0; i < rows; i++) {
#pragma GCC unroll 8
        for (int64_t v = 0; v < vectors; v++)
            sum[i][v] += a[i * strides.a_row] * row[v];
    }
    if (strides.ahead) {
        __builtin_prefetch(a + strides.ahead * strides.a_depth);
        __asm__ volatile(""); /* or gcc puts four steps' prefetches into one burst */
    }
}

/* sum += a b */
INLINE void micro_add(int64_t rows, int64_t vectors, int64_t k, const double *a, const double *b,
                      micro_strides strides, micro_block sum)
{
#pragma GCC unroll 4
    for (int64_t p = 0; p < k; p++, a += strides.a_depth, b += strides.b_depth)
        micro_step(rows, vectors, a, b, strides, sum);
}

/* One row of a block, which need not start on a cache line. */
INLINE void micro_prefetch(int64_t vectors, const double *c)
{
#pragma GCC unroll 8
    for (int64_t j = 0; j < vectors * LANES; j += 8)
        __builtin_prefetch(c + j);
    __builtin_prefetch(c + vectors * LANES - 1);
}

/* c -= sum, where the rows of c are contiguous. */
INLINE void micro_subtract(int64_t rows, int64_t vectors, micro_block sum, double *c, int64_t ldc)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < rows; i++, c += ldc) {
        __asm__("" : "+r"(c)); /* or gcc keeps every vector's address on the stack */
#pragma GCC unroll 8
        for (int64_t v = 0; v < vectors; v++)
            vec_store(c + v * LANES, vec_load(c + v * LANES) - sum[i][v]);
    }
}

/* c -= a b, with k > 0. */
INLINE void micro(int64_t rows, int64_t vectors, int64_t k, const double *a, const double *b,
                  micro_strides strides, double *c, int64_t ldc)
{
    micro_block sum;
#pragma GCC unroll 8
    for (int64_t i = 0; i < rows; i++)
        micro_prefetch(vectors, c + i * ldc);
    micro_start(rows, vectors, a, b, strides, sum);
    micro_add(rows, vectors, k - 1, a + strides.a_depth, b + strides.b_depth, strides, sum);
    micro_subtract(rows, vectors, sum, c, ldc);
}
