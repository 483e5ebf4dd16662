/* SPDX-License-Identifier: BSD-3-Clause */
/* A packed set's `multiply` that goes across C. A sliver of L is packed during its first use, and
 * meets all of the tile's U, which streams from the second-level cache. */
#pragma once

#include "kernel/slivers.h"

enum {
    UNIT_ROWS = MR,
    TALLEST = 720,
    DEEPEST = 512, /* the most of k that one pass takes */
    U_EIGHTHS = 3, /* of the second-level cache, for a tile's U */
    ROW_LINES = NR / LINE,
    BLOCK_LINES = MR * ROW_LINES,
};

static hpl_tile largest(int64_t k)
{
    const int64_t columns = doubles_in_level_2() / 8 * U_EIGHTHS / equal_part(k, DEEPEST);
    return (hpl_tile){.m = packed_rows(k, TALLEST), .n = hpl_clamp(columns, NR, 1024) / NR * NR};
}

/* Each GROUP steps of k prefetch at `at`, and move it by `stride`. */
typedef struct {
    const double *at;
    int64_t stride;
} stream;

/* What a row of blocks prefetches. */
typedef struct {
    int64_t lines[BLOCK_LINES]; /* where a block of C has its cache lines */
    const double *c;            /* the block after this row */
    stream l, u;                /* the next sliver of L, and the U of the tile to the right */
} prefetches;

/* One line for each GROUP steps, since a burst of misses would hold up the loads of U. A line
 * enters the second-level cache during the block before, and the first during its own. */
INLINE void prefetch_c(const prefetches *next, int64_t group, const double *c, const double *next_c)
{
    const int64_t line = next->lines[hpl_min(group, BLOCK_LINES - 1)];
    __builtin_prefetch(c + line);
    __builtin_prefetch(next_c + line, 0, 2);
}

/* The lines for which a small k has too few steps. */
INLINE void prefetch_rest_of_c(const prefetches *next, int64_t k, const double *c,
                               const double *next_c)
{
    for (int64_t group = k / GROUP; group < BLOCK_LINES; group++)
        prefetch_c(next, group, c, next_c);
}

INLINE void prefetch_stream(stream *from)
{
    __builtin_prefetch(from->at, 0, 2);
    from->at += from->stride;
}

/* c -= l u for one sliver of L and `count` of U, which lie `stride` apart. One loop does all of the
 * prefetching: on Zen 5, a loop for each kind is slower. */
static __attribute__((noinline)) void whole_blocks(int64_t count, int64_t k, const double *l,
                                                   const double *u, int64_t stride, double *c,
                                                   int64_t ldc, prefetches *next)
{
    stream next_l = next->l, next_u = next->u;
    for (int64_t block = 0; block < count; block++, u += stride, c += NR) {
        const double *next_c = block + 1 < count ? c + NR : next->c;
        cursor at = {l, u};
        micro_block x;
        prefetch_rest_of_c(next, k, c, next_c);
        micro_clear(MR, VECTORS, x);
#pragma GCC unroll 1
        for (int64_t group = 0; group < k / GROUP; group++) {
            prefetch_c(next, group, c, next_c);
            prefetch_stream(&next_l);
            prefetch_stream(&next_u);
            take_steps(GROUP, &at, x);
        }
#pragma GCC unroll 1
        for (int64_t p = 0; p < k % GROUP; p++)
            take_steps(1, &at, x);
        micro_add(MR, VECTORS, x, c, ldc);
    }
    next->u = next_u;
}

/* The same where c is m x n, with m <= MR. */
static void block_row(int64_t m, int64_t n, int64_t k, const double *l, const double *u,
                      int64_t stride, double *c, int64_t ldc, prefetches *next)
{
    const int64_t whole = m == MR ? n / NR : 0;
    whole_blocks(whole, k, l, u, stride, c, ldc, next);
    for (int64_t j = whole * NR; j < n; j += NR)
        any_block(m, hpl_min(NR, n - j), k, l, u + j / NR * stride, c + j, ldc);
}

/* c -= l u for one whole block, where l is stored by columns. Its FMAs hide the packing of l, and
 * the prefetching of the MR rows below. */
static __attribute__((noinline)) void packing_block(int64_t k, const double *l, int64_t ld,
                                                    double *packed, const double *u, double *c,
                                                    int64_t ldc, const prefetches *next,
                                                    const double *next_c)
{
    micro_block x;
    prefetch_rest_of_c(next, k, c, next_c);
    micro_clear(MR, VECTORS, x);
#pragma GCC unroll 1
    for (int64_t p = 0; p < k; p++, l += ld, packed += MR, u += NR) {
        if (p % GROUP == 0)
            prefetch_c(next, p / GROUP, c, next_c);
        __builtin_prefetch(l + MR + MR - 1, 0, 2);
        vec_copy(packed, l, MR);
        micro_step(MR, VECTORS, l, u, (micro_strides){1, ld, NR, AHEAD}, x);
    }
    micro_add(MR, VECTORS, x, c, ldc);
}

/* Multiplies by columns p to p + deep - 1 of L, packed at `packed`. If `packs`, it packs them there
 * as it goes. */
static void one_pass(const hpl_step *step, hpl_tile tile, int64_t p, int64_t deep, double *packed,
                     bool packs)
{
    /* Only the last rows prefetch the next tile's U, so that C has little time to evict it. */
    enum { ROWS_FOR_U = GROUP * ROW_LINES * MR };
    const int64_t k = step->k, ldc = step->ld_c;
    const int64_t l_stride = hpl_ceil_div((int64_t)GROUP * MR, hpl_max(tile.n / NR, 1));
    const int64_t u_from = hpl_max(hpl_round_up(tile.m, MR) - ROWS_FOR_U, 0);
    const double *l21 = step->l21 + p * step->ld_l21 + tile.i;
    const double *u = step->u + tile.j * k + p * NR;
    double *top = step->c + tile.i * ldc + tile.j;

    prefetches next = {.u = {u, 0}};
    /* The lines' ends: a row that is not aligned shares its first line with the block before. */
    for (int64_t line = 0; line < BLOCK_LINES; line++)
        next.lines[line] = line / ROW_LINES * ldc + line % ROW_LINES * LINE + LINE - 1;

    for (int64_t i = 0; i < tile.m; i += MR) {
        const int64_t m = hpl_min(MR, tile.m - i), below = i + MR < tile.m ? i + MR : 0;
        const int64_t done = packs && m == MR && tile.n >= NR ? NR : 0;
        double *l = packed + i * deep, *c = top + i * ldc;
        next.c = top + below * ldc + (below == 0 ? tile.n : 0);
        next.l = (stream){packed + below * deep, l_stride};
        if (i == u_from)
            next.u = (stream){step->u + (tile.j + tile.n) * k + p * tile.n, LINE};
        if (done > 0)
            packing_block(deep, l21 + i, step->ld_l21, l, u, c, ldc, &next,
                          tile.n > NR ? c + NR : next.c);
        else if (packs)
            pack_sliver(m, deep, l21 + i, step->ld_l21, l);
        block_row(m, tile.n - done, deep, l, u + done * k, k * NR, c + done, ldc, &next);
    }
}

static void multiply(const hpl_step *step, hpl_tile tile, bool again, double *work)
{
    const int64_t k = step->k;
    const int64_t height = hpl_round_up(tile.m, MR);
    const int64_t depth = equal_part(k, hpl_min(DEEPEST, HPL_KERNEL_WORK / height));
    const bool all_of_l_fits = height * k <= HPL_KERNEL_WORK;

    for (int64_t p = 0; p < k; p += depth)
        one_pass(step, tile, p, hpl_min(depth, k - p), all_of_l_fits ? work + height * p : work,
                 !again || !all_of_l_fits);
}
