/* SPDX-License-Identifier: BSD-3-Clause */
/* A packed set's `multiply` that goes across C. A sliver of L is packed during its first use, and
 * meets all of the tile's U, which streams from the second-level cache. */
#pragma once

#include "kernel/slivers.h"

enum {
    UNIT_ROWS = MR,
    TALLEST = 720,
    DEEPEST = 512,  /* the most of k that one pass takes */
    U_EIGHTHS = 3,  /* of the second-level cache, for a tile's U */
    SPACING = 8,    /* steps of k between the prefetches of two rows of C */
    NEXT_LINES = 3, /* of the next sliver of L, prefetched with each row of C */
};

static hpl_tile largest(int64_t k)
{
    const int64_t columns = doubles_in_level_2() / 8 * U_EIGHTHS / equal_part(k, DEEPEST);
    return (hpl_tile){.m = packed_rows(k, TALLEST), .n = hpl_clamp(columns, NR, 1024) / NR * NR};
}

/* Cache lines that will be needed soon. Each block prefetches a few. */
typedef struct {
    const double *at;
    int64_t lines, lines_per_block;
} stream;

/* c -= l u for one sliver of L and `count` of U, which lie `stride` apart. A burst of misses would
 * hold up the loads of U, so the rows of C and the lines of `next` are prefetched one at a time. */
static __attribute__((noinline)) void whole_blocks(int64_t count, int64_t k, const double *l,
                                                   const double *u, int64_t stride, double *c,
                                                   int64_t ldc, stream *next)
{
    const int64_t rows = hpl_min(MR, k / SPACING), rest = k - rows * SPACING;
    const int64_t most_lines = hpl_min(next->lines_per_block, rest / GROUP);
    const double *next_l = l + k * MR;
    stream ahead = *next;
    for (int64_t block = 0; block < count; block++, u += stride, c += NR) {
        const int64_t lines = hpl_min(most_lines, ahead.lines);
        cursor at = {l, u};
        micro_block x;
        micro_clear(MR, VECTORS, x);
        take_steps(rest % GROUP, &at, x);
#pragma GCC unroll 1
        for (int64_t i = 0; i < rows; i++) {
            micro_prefetch(VECTORS, c + i * ldc);
            for (int line = 0; line < NEXT_LINES; line++, next_l += LINE)
                __builtin_prefetch(next_l, 0, 2);
            take_steps(SPACING, &at, x);
        }
#pragma GCC unroll 1
        while (at.l < l + (k - lines * GROUP) * MR)
            take_steps(GROUP, &at, x);
#pragma GCC unroll 1
        for (int64_t line = 0; line < lines; line++, ahead.at += LINE) {
            __builtin_prefetch(ahead.at, 0, 2);
            take_steps(GROUP, &at, x);
        }
        ahead.lines -= lines;
        micro_add(MR, VECTORS, x, c, ldc);
    }
    *next = ahead;
}

/* The same where c is m x n, with m <= MR. */
static void block_row(int64_t m, int64_t n, int64_t k, const double *l, const double *u,
                      int64_t stride, double *c, int64_t ldc, stream *next)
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
                                                    int64_t ldc)
{
    micro_block x;
    micro_clear(MR, VECTORS, x);
#pragma GCC unroll 1
    for (int64_t p = 0; p < k; p++, l += ld, packed += MR, u += NR) {
        if (p % SPACING == 0 && p / SPACING < MR)
            micro_prefetch(VECTORS, c + p / SPACING * ldc);
        __builtin_prefetch(l + MR + MR - 1, 0, 2);
        vec_copy(packed, l, MR);
        micro_step(MR, VECTORS, l, u, (micro_strides){1, ld, NR, AHEAD}, x);
    }
    micro_add(MR, VECTORS, x, c, ldc);
}

/* The U of the tile to the right, spread over this tile's blocks. */
static stream next_tile(const hpl_step *step, hpl_tile tile)
{
    const int64_t lines = tile.n * step->k / LINE;
    const int64_t blocks = hpl_ceil_div(tile.m, MR) * hpl_ceil_div(tile.n, NR);
    return (stream){step->u + (tile.j + tile.n) * step->k, lines, hpl_ceil_div(lines, blocks)};
}

static void multiply(const hpl_step *step, hpl_tile tile, bool again, double *work)
{
    const int64_t k = step->k;
    const int64_t height = hpl_round_up(tile.m, MR);
    const int64_t depth = equal_part(k, hpl_min(DEEPEST, HPL_KERNEL_WORK / height));
    const bool all_of_l_fits = height * k <= HPL_KERNEL_WORK;
    const bool packs = !again || !all_of_l_fits;

    for (int64_t p = 0; p < k; p += depth) {
        const int64_t deep = hpl_min(depth, k - p);
        const double *l21 = step->l21 + p * step->ld_l21 + tile.i;
        double *l = all_of_l_fits ? work + height * p : work;
        const double *u = step->u + tile.j * k + p * NR;
        stream next = deep < k ? (stream){0} : next_tile(step, tile);
        for (int64_t i = 0; i < tile.m; i += MR, l += MR * deep) {
            const int64_t m = hpl_min(MR, tile.m - i);
            double *c = step->c + (tile.i + i) * step->ld_c + tile.j;
            const int64_t done = packs && m == MR && tile.n >= NR ? NR : 0;
            if (done > 0)
                packing_block(deep, l21 + i, step->ld_l21, l, u, c, step->ld_c);
            else if (packs)
                pack_sliver(m, deep, l21 + i, step->ld_l21, l);
            block_row(m, tile.n - done, deep, l, u + done * k, k * NR, c + done, step->ld_c, &next);
        }
    }
}
