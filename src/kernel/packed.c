/* SPDX-License-Identifier: BSD-3-Clause */
/* The trailing update on packed operands; compiled once for each instruction set.
 *
 * U is packed once per update, by the same pass that swaps its rows, and solved in that form. L is
 * packed once per tile row, each sliver just before its first use. Each sliver of L meets all of a
 * tile's U, which streams from the second-level cache. */
#include "kernel/sets.h"

#include "kernel/column.h"
#include "kernel/panel_gemm.h"
#include "kernel/slivers.h"
#include "kernel/transpose.h"
#include "kernel/trsm.h"

enum {
    DEEPEST = 512, /* the most of k that one pass takes */
    TALLEST = 720,
    U_EIGHTHS = 3, /* of the second-level cache, for a tile's U */
};

/* Equal passes, of which none is deeper than DEEPEST. */
static int64_t pass_depth(int64_t k)
{
    return hpl_ceil_div(k, hpl_ceil_div(k, DEEPEST));
}

static hpl_tile largest(int64_t k)
{
    const int64_t cache = hpl_kernel_cache_bytes > 0 ? hpl_kernel_cache_bytes : USUAL_CACHE;
    const int64_t u_cached = cache / 8 * U_EIGHTHS / (int64_t)sizeof(double);
    return (hpl_tile){.m = hpl_clamp(HPL_KERNEL_WORK / k / MR, 1, TALLEST / MR) * MR,
                      .n = hpl_clamp(u_cached / pass_depth(k), NR, 1024) / NR * NR};
}

/* The U of the tile to the right, spread over this tile's blocks. */
static stream next_tile(const hpl_step *step, hpl_tile tile)
{
    const int64_t lines = tile.n * step->k / LINE;
    const int64_t blocks = hpl_ceil_div(tile.m, MR) * hpl_ceil_div(tile.n, NR);
    return (stream){step->u + (tile.j + tile.n) * step->k, LINE, lines,
                    hpl_ceil_div(lines, blocks)};
}

/* The band of L21 below the one at l, spread over that one's blocks in a tile n wide. */
static stream next_band(const double *l, int64_t ld, int64_t k, int64_t n)
{
    return (stream){l + BAND + BAND - 1, ld, k, hpl_ceil_div(k, BAND / MR * hpl_ceil_div(n, NR))};
}

static void multiply(const hpl_step *step, hpl_tile tile, bool again, double *work)
{
    const int64_t k = step->k;
    const int64_t depth = pass_depth(k);
    const int64_t height = hpl_round_up(tile.m, MR);
    const bool all_of_l_fits = height * k <= HPL_KERNEL_WORK;
    const bool packs = !again || !all_of_l_fits;

    for (int64_t p = 0; p < k; p += depth) {
        const int64_t deep = hpl_min(depth, k - p);
        const double *l21 = step->l21 + p * step->ld_l21 + tile.i;
        double *l = all_of_l_fits ? work + height * p : work;
        stream next = packs || deep < k ? (stream){0} : next_tile(step, tile);
        for (int64_t i = 0; i < tile.m; i += MR, l += MR * deep) {
            if (packs && i % BAND == 0) {
                pack_band(hpl_min(BAND, tile.m - i), deep, l21 + i, step->ld_l21, l);
                next = next_band(l21 + i, step->ld_l21, deep, tile.n);
            }
            block_row(hpl_min(MR, tile.m - i), tile.n, deep, l, step->u + tile.j * k + p * NR,
                      k * NR, step->c + (tile.i + i) * step->ld_c + tile.j, step->ld_c, &next);
        }
    }
}

const hpl_kernels SET = {
    .name = SET_NAME,
    .unit = {MR, NR},
    .largest = largest,
    .solve = solve,
    .multiply = multiply,
    .panel_gemm = panel_gemm,
    .column = column,
    .transpose = transpose,
};
