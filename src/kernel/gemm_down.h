/* SPDX-License-Identifier: BSD-3-Clause */
/* A packed set's `multiply` that goes down C. A tile's rows are cut into bands, whose packed L
 * streams from the second-level cache. A sliver of U stays in the first-level cache while it meets
 * all of a band, and the next one is prefetched meanwhile. */
#pragma once

#include "kernel/slivers.h"

enum {
    UNIT_ROWS = 3 * MR, /* a claim is four or more; fewer leave no time to prefetch U */
    DEEPEST = 168,      /* of k in one pass: a sliver of U then takes half of 32 KiB */
    TALLEST = 384,      /* each row takes a TLB entry; with fewer, U is read more often */
    WIDEST = 768,
    TILE_PRODUCTS = 48 << 20, /* about 2 ms, for which the panel may have to wait */
    L_SIXTEENTHS = 5,         /* of the second-level cache, for a band of L */
    PACKED_TOGETHER = 8,      /* columns of L: few enough for the hardware to prefetch them */
};
_Static_assert(TALLEST % MR == 0 && TALLEST * DEEPEST <= HPL_KERNEL_WORK,
               "a band fits in the workspace");

static hpl_tile largest(int64_t k)
{
    const int64_t m = packed_rows(k, TALLEST);
    return (hpl_tile){.m = m, .n = hpl_clamp(TILE_PRODUCTS / (m * k), NR, WIDEST) / NR * NR};
}

/* One pass over one band: c -= l u, where l is m x k and packed. */
typedef struct {
    int64_t m, k;
    const double *l;
    double *c; /* at U's first column */
    int64_t ldc;
    int64_t prefetch_stride; /* spreads the prefetches of a sliver of U over the band's blocks */
} band;

static void pack_band(int64_t m, int64_t k, const double *l, int64_t ld, double *packed)
{
    const int64_t whole = m - m % MR;
    for (int64_t p = 0; p < k; p += PACKED_TOGETHER)
        for (int64_t i = 0; i < whole; i += MR)
            pack_sliver(MR, hpl_min(PACKED_TOGETHER, k - p), l + p * ld + i, ld,
                        packed + i * k + p * MR);
    pack_sliver(m - whole, k, l + whole, ld, packed + whole * k);
}

/* Takes steps up to `end` in L, and prefetches the next sliver of U meanwhile. */
INLINE void take_steps_to(const double *end, cursor *at, micro_block x, const double **next_u,
                          int64_t stride)
{
#pragma GCC unroll 1
    for (; at->l < end; *next_u += stride) {
        __builtin_prefetch(*next_u, 0, 2);
        take_steps(GROUP, at, x);
    }
}

/* The band's whole blocks with one sliver of U. A block starts from C, so that nothing but stores
 * follows its last step. It prefetches the next block of C a row at a time, since a burst of misses
 * would hold up the loads of L. That is quickest from a quarter of the way through. */
static __attribute__((noinline)) void whole_blocks(const band *rows, const double *u, double *c,
                                                   const double *next_u)
{
    const int64_t k = rows->k, ldc = rows->ldc, stride = rows->prefetch_stride;
    const int64_t groups = k / GROUP, with_c = hpl_min(MR, groups),
                  before_c = (groups - with_c) / 4;
    const double *l = rows->l, *next_top = c + NR;
    for (int64_t left = rows->m / MR; left > 0; left--, l += k * MR, c += MR * ldc) {
        const double *next_c = left > 1 ? c + MR * ldc : next_top;
        cursor at = {l, u};
        micro_block x;
        micro_load(MR, VECTORS, x, c, ldc);
        take_steps_to(l + before_c * GROUP * MR, &at, x, &next_u, stride);
#pragma GCC unroll 1
        for (int64_t i = 0; i < with_c; i++) {
            micro_prefetch(VECTORS, next_c + i * ldc);
            take_steps(GROUP, &at, x);
        }
        take_steps(k % GROUP, &at, x);
        take_steps_to(l + k * MR, &at, x, &next_u, stride);
        micro_store(MR, VECTORS, x, c, ldc);
    }
}

/* The band's columns j to j + n - 1, with n <= NR. */
static void block_column(const band *rows, int64_t j, int64_t n, const double *u,
                         const double *next_u)
{
    if (n == NR)
        whole_blocks(rows, u, rows->c + j, next_u);
    for (int64_t i = n == NR ? rows->m - rows->m % MR : 0; i < rows->m; i += MR)
        any_block(hpl_min(MR, rows->m - i), n, rows->k, rows->l + i * rows->k, u,
                  rows->c + i * rows->ldc + j, rows->ldc);
}

static int64_t prefetch_stride(int64_t m, int64_t k)
{
    const int64_t prefetches = m / MR * (k / GROUP - MR);
    return hpl_min(hpl_ceil_div(k * NR, hpl_max(prefetches, 1)), LINE);
}

static void multiply(const hpl_step *step, hpl_tile tile, bool again, double *work)
{
    const int64_t k = step->k, end = tile.j + tile.n;
    const int64_t depth = equal_part(k, DEEPEST);
    const int64_t cached = hpl_clamp(doubles_in_level_2() / 16 * L_SIXTEENTHS / depth, MR, TALLEST);
    const int64_t height = hpl_round_up(equal_part(tile.m, cached), MR);
    const bool all_of_l_fits = hpl_round_up(tile.m, MR) * k <= HPL_KERNEL_WORK;
    const double *tile_u = step->u + tile.j * k;

    for (int64_t i = 0; i < tile.m; i += height) {
        const int64_t m = hpl_min(height, tile.m - i);
        for (int64_t p = 0; p < k; p += depth) {
            const int64_t deep = hpl_min(depth, k - p);
            double *l = all_of_l_fits ? work + i * k + hpl_round_up(m, MR) * p : work;
            if (!again || !all_of_l_fits)
                pack_band(m, deep, step->l21 + p * step->ld_l21 + tile.i + i, step->ld_l21, l);
            const band rows = {.m = m,
                               .k = deep,
                               .l = l,
                               .c = step->c + (tile.i + i) * step->ld_c,
                               .ldc = step->ld_c,
                               .prefetch_stride = prefetch_stride(m, deep)};
            /* The first sliver of the next pass, or of the next band, or of the next tile. */
            const double *after = p + deep < k     ? tile_u + (p + deep) * NR
                                  : i + m < tile.m ? tile_u
                                                   : tile_u + tile.n * k;
            for (int64_t j = tile.j; j < end; j += NR) {
                const double *u = step->u + j * k + p * NR;
                block_column(&rows, j, hpl_min(NR, end - j), u, j + NR < end ? u + k * NR : after);
            }
        }
    }
}
