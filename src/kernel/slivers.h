/* SPDX-License-Identifier: BSD-3-Clause */
/* The packed form of the update's operands, and their product. U is in slivers of NR columns, each
 * k x NR by rows. L is in slivers of MR rows, each MR x k by columns. */
#pragma once

#include "base/arith.h"
#include "kernel/micro.h"

/* For each set:
 *     MR, VECTORS   the register block
 *     AHEAD         the steps of k by which L and U are prefetched
 *     SPACING       the steps between the prefetches of two rows of C
 *     NEXT_LINES    of the next sliver of L, prefetched with each row of C
 *     USUAL_CACHE   the second-level cache, where hwloc does not know it
 * The AVX2 block has the fewest instructions for each FMA, which counts where another thread shares
 * the core. */
#if LANES == 8
#define SET hpl_kernels_avx512
#define SET_NAME "avx512"
enum { MR = 8, VECTORS = 3, AHEAD = 8, SPACING = 8, NEXT_LINES = 3, USUAL_CACHE = 1 << 20 };
#elif LANES == 4
#define SET hpl_kernels_avx2
#define SET_NAME "avx2"
enum { MR = 4, VECTORS = 3, AHEAD = 0, SPACING = 4, NEXT_LINES = 0, USUAL_CACHE = 1 << 19 };
#else
#define SET hpl_kernels_neon
#define SET_NAME "neon"
enum { MR = 6, VECTORS = 4, AHEAD = 8, SPACING = 8, NEXT_LINES = 3, USUAL_CACHE = 1 << 20 };
#endif

enum {
    NR = VECTORS * LANES,
    LINE = 8,              /* doubles in a cache line */
    BAND = LINE / MR * MR, /* rows of L that are packed together, since they share a line */
    GROUP = 4, /* steps of k that are unrolled, and lie between two prefetches of a stream */
};

static const micro_strides PACKED = {1, MR, NR, AHEAD};

/* Cache lines that will be needed soon, `stride` doubles apart. Each block prefetches a few. */
typedef struct {
    const double *at;
    int64_t stride, lines, lines_per_block;
} stream;

/* Packs m x k of l into slivers, with m <= BAND, and pads the last with zeros. */
INLINE void pack_band(int64_t m, int64_t k, const double *l, int64_t ld, double *packed)
{
    if (m == BAND) {
#pragma GCC unroll 2
        for (int64_t p = 0; p < k; p++)
            for (int64_t i = 0; i < BAND; i += MR)
                vec_copy(packed + i * k + p * MR, l + p * ld + i, MR);
        return;
    }
    for (int64_t first = 0; first < m; first += MR)
        for (int64_t p = 0; p < k; p++)
            for (int64_t i = 0; i < MR; i++)
                packed[first * k + p * MR + i] = first + i < m ? l[p * ld + first + i] : 0;
}

/* How far a block's product has come in its two slivers. */
typedef struct {
    const double *l, *u;
} cursor;

INLINE void add_steps(int64_t steps, cursor *at, micro_block sum)
{
    micro_add(MR, VECTORS, steps, at->l, at->u, PACKED, sum);
    at->l += steps * MR;
    at->u += steps * NR;
}

/* c -= l u for one sliver of L and `count` of U, which lie `stride` apart. A burst of misses would
 * hold up the loads of U, so the rows of C and the lines of `next` are prefetched one at a time. */
static __attribute__((noinline)) void whole_blocks(int64_t count, int64_t k, const double *l,
                                                   const double *u, int64_t stride, double *c,
                                                   int64_t ldc, stream *next)
{
    const int64_t rows = hpl_min(MR, (k - 1) / SPACING), rest = k - 1 - rows * SPACING;
    const int64_t most_lines = hpl_min(next->lines_per_block, rest / GROUP);
    const double *next_l = l + k * MR;
    stream ahead = *next;
    for (int64_t block = 0; block < count; block++, u += stride, c += NR) {
        const int64_t lines = hpl_min(most_lines, ahead.lines);
        cursor at = {l + MR, u + NR};
        micro_block sum;
        micro_step(MR, VECTORS, true, l, u, PACKED, sum);
        add_steps(rest % GROUP, &at, sum);
#pragma GCC unroll 1
        for (int64_t i = 0; i < rows; i++) {
            micro_prefetch(VECTORS, c + i * ldc);
            for (int line = 0; line < NEXT_LINES; line++, next_l += LINE)
                __builtin_prefetch(next_l, 0, 2);
            add_steps(SPACING, &at, sum);
        }
#pragma GCC unroll 1
        while (at.l < l + (k - lines * GROUP) * MR)
            add_steps(GROUP, &at, sum);
#pragma GCC unroll 1
        for (int64_t line = 0; line < lines; line++, ahead.at += ahead.stride) {
            __builtin_prefetch(ahead.at, 0, 2);
            add_steps(GROUP, &at, sum);
        }
        ahead.lines -= lines;
        micro_subtract(MR, VECTORS, sum, c, ldc);
    }
    *next = ahead;
}

/* The same where c is m x n, with m <= MR. */
static void block_row(int64_t m, int64_t n, int64_t k, const double *l, const double *u,
                      int64_t stride, double *c, int64_t ldc, stream *next)
{
    const int64_t whole = m == MR ? n / NR : 0;
    whole_blocks(whole, k, l, u, stride, c, ldc, next);
    for (int64_t at = whole * NR; at < n; at += NR) {
        double negated[MR * NR] = {0};
        for (int64_t i = 0; i < m; i++)
            micro_prefetch(VECTORS, c + i * ldc + at);
        whole_blocks(1, k, l, u + at / NR * stride, 0, negated, NR, next);
        for (int64_t i = 0; i < m; i++)
            for (int64_t j = 0; j < hpl_min(NR, n - at); j++)
                c[i * ldc + at + j] += negated[i * NR + j];
    }
}
