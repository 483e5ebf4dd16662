/* SPDX-License-Identifier: BSD-3-Clause */
/* The packed form of the update's operands. U is in slivers of NR columns, each k x NR by rows. L
 * is in slivers of MR rows, each MR x k by columns. */
#pragma once

#include "base/arith.h"
#include "kernel/micro.h"
#include "kernel/sets.h"

/* For each set:
 *     MR, VECTORS   the register block
 *     AHEAD         the steps of k by which L and U are prefetched
 *     USUAL_CACHE   the second-level cache, where hwloc does not know it
 * The AVX2 block has the fewest instructions for each FMA, which counts where another thread shares
 * the core. */
#if LANES == 8
#define SET hpl_kernels_avx512
#define SET_NAME "avx512"
enum { MR = 8, VECTORS = 3, AHEAD = 8, USUAL_CACHE = 1 << 20 };
#elif LANES == 4
#define SET hpl_kernels_avx2
#define SET_NAME "avx2"
enum { MR = 4, VECTORS = 3, AHEAD = 0, USUAL_CACHE = 1 << 19 };
#else
#define SET hpl_kernels_neon
#define SET_NAME "neon"
enum { MR = 6, VECTORS = 4, AHEAD = 8, USUAL_CACHE = 1 << 20 };
#endif

enum {
    NR = VECTORS * LANES,
    LINE = 8,  /* doubles in a cache line */
    GROUP = 4, /* steps of k that are unrolled, and lie between two prefetches of an operand */
};

static const micro_strides PACKED = {1, MR, NR, AHEAD};

static int64_t doubles_in_level_2(void)
{
    const int64_t bytes = hpl_kernel_cache_bytes > 0 ? hpl_kernel_cache_bytes : USUAL_CACHE;
    return bytes / (int64_t)sizeof(double);
}

/* The length of each, where `length` is cut into the fewest equal parts of at most `longest`. */
static int64_t equal_part(int64_t length, int64_t longest)
{
    return hpl_ceil_div(length, hpl_ceil_div(length, longest));
}

/* The rows of L that the workspace keeps from one tile to the next, up to `most`. */
static int64_t packed_rows(int64_t k, int64_t most)
{
    return hpl_clamp(HPL_KERNEL_WORK / k / MR, 1, most / MR) * MR;
}

/* Packs m x k of l into one sliver, with m <= MR, and pads it with zeros. */
INLINE void pack_sliver(int64_t m, int64_t k, const double *l, int64_t ld, double *packed)
{
    if (m == MR) {
#pragma GCC unroll 2
        for (int64_t p = 0; p < k; p++)
            vec_copy(packed + p * MR, l + p * ld, MR);
        return;
    }
    for (int64_t p = 0; p < k && m > 0; p++)
        for (int64_t i = 0; i < MR; i++)
            packed[p * MR + i] = i < m ? l[p * ld + i] : 0;
}

/* How far a block has come in its two slivers. */
typedef struct {
    const double *l, *u;
} cursor;

INLINE void take_steps(int64_t steps, cursor *at, micro_block x)
{
    micro_steps(MR, VECTORS, steps, at->l, at->u, PACKED, x);
    at->l += steps * MR;
    at->u += steps * NR;
}

/* c -= l u for one sliver of each, where c is m x n and may be less than a block. It
 * multiplies only the vectors that hold those n columns. */
static void any_block(int64_t m, int64_t n, int64_t k, const double *l, const double *u, double *c,
                      int64_t ldc)
{
    const int64_t vectors = hpl_ceil_div(n, LANES);
    double negated[MR * NR] = {0};
    for (int64_t i = 0; i < m; i++)
        micro_prefetch(VECTORS, c + i * ldc);
    if (vectors == 1)
        micro(MR, 1, k, l, u, PACKED, negated, NR);
    else if (vectors == 2)
        micro(MR, 2, k, l, u, PACKED, negated, NR);
    else
        micro(MR, VECTORS, k, l, u, PACKED, negated, NR);
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++)
            c[i * ldc + j] += negated[i * NR + j];
}
