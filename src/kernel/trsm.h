/* SPDX-License-Identifier: BSD-3-Clause */
/* The packed sets' `solve`. Each sliver of U is gathered, solved and stored while it is in the
 * first-level cache. Meanwhile the rows of the next slivers come from memory. */
#pragma once

#include "kernel/kernel.h"
#include "kernel/slivers.h"
#include "kernel/spread.h"

#include <string.h>

enum { TRIANGLE = 480 }; /* the most rows of L11 that are packed at once */
_Static_assert(TRIANGLE % MR == 0 && (TRIANGLE + MR) * TRIANGLE / 2 <= HPL_KERNEL_WORK,
               "a packed triangle fits in the workspace");

/* Each row lies in a page of its own, so the rows take turns, and each prefetches RUN slivers at
 * once. That pays on Zen 2, and not on Zen 4 or 5. */
enum { RUN = LANES == 8 ? 1 : 48 / NR };

/* Products of MR steps between two turns of the prefetcher: about 100 cycles' worth. */
enum { STRETCH = LANES == 8 ? 1 : 4 };

/* Where the sliver that starts at row i lies in a packed triangle. Each ends at the diagonal. */
INLINE int64_t triangle_offset(int64_t i)
{
    return i * (i + MR) / 2;
}

static void pack_triangle(int64_t k, const double *l, int64_t ld, double *packed)
{
    const int64_t whole = k - k % MR;
    for (int64_t i = 0; i < whole; i += MR)
        for (int64_t p = 0; p < i + MR; p++)
            vec_copy(packed + triangle_offset(i) + p * MR, l + p * ld + i, MR);
    pack_sliver(k - whole, k, l + whole, ld, packed + triangle_offset(whole));
}

/* Copies a row of a sliver that is n <= NR wide. */
INLINE void copy_row(double *to, const double *from, int64_t n)
{
    if (n == NR)
        vec_copy(to, from, NR);
    else
        memcpy(to, from, (size_t)n * sizeof(double));
}

/* Gathers the pivots' rows in the sliver at column j, and moves the displaced rows. */
INLINE void swap_rows(hpl_step step, int64_t j, int64_t n, double *u)
{
    if (n < NR)
        memset(u, 0, (size_t)step.k * NR * sizeof(double));
    for (int64_t i = 0; i < step.k; i++)
        copy_row(u + i * NR, step.source + step.to_u[i].from * step.ld_source + j, n);
    for (int64_t i = 0; i < step.displaced; i++)
        copy_row(step.c + step.to_c[i].to * step.ld_c + j,
                 step.source + step.to_c[i].from * step.ld_source + j, n);
}

/* RUN slivers of a row, from `at` on. The sliver before has had the first cache line. */
INLINE void prefetch_run(const double *at, bool to_write)
{
    UNROLL_FULLY
    for (int64_t j = LINE - 1; j < (int64_t)RUN * NR; j += LINE) {
        if (to_write)
            __builtin_prefetch(at + j, 1, 2);
        else
            __builtin_prefetch(at + j, 0, 2);
    }
}

/* What row i will need in the slivers from column j on. Other cores have read the lines that it
 * writes, and a store would wait for them to give up their copies. */
INLINE void prefetch_moves(const hpl_step *step, int64_t i, int64_t j)
{
    const bool displaces = i < step->displaced;
    prefetch_run(step->u + j * step->k + (i - i % RUN) * NR, true);
    if (step->top)
        prefetch_run(step->top + i * step->ld_top + j, true);
    if (displaces)
        prefetch_run(step->c + step->to_c[i].to * step->ld_c + j, true);
    if (step->source == step->top)
        return;
    prefetch_run(step->source + step->to_u[i].from * step->ld_source + j, false);
    if (displaces)
        prefetch_run(step->source + step->to_c[i].from * step->ld_source + j, false);
}

/* Prefetches the slivers from column j on, during the products of one sliver's solve. */
typedef struct {
    const hpl_step *step;
    int64_t j, row;
    spread rows;
} prefetcher;

INLINE void prefetch_during(int64_t products, prefetcher *next)
{
    for (spread_advance(&next->rows, products); spread_take(&next->rows); next->row += RUN)
        prefetch_moves(next->step, next->row, next->j);
}

/* Solves for m <= MR rows of a sliver, from row i on, with that sliver of the triangle. */
INLINE void solve_block(int64_t i, int64_t m, const double *l, double *u, prefetcher *next)
{
    micro_block x;
    micro_clear(MR, VECTORS, x);

    for (int64_t p = 0; p < i;) {
        const int64_t end = hpl_min(p + (int64_t)STRETCH * MR, i);
        prefetch_during((end - p) / MR, next);
        for (; p < end; p += MR) /* a constant count leaves the unrolled loop no remainder */
            micro_steps(MR, VECTORS, MR, l + p * MR, u + p * NR, (micro_strides){1, MR, NR, 0}, x);
    }
    prefetch_during(1, next);
    UNROLL_FULLY
    for (int64_t row = 0; row < MR; row++) {
        if (row >= m)
            continue;
        UNROLL_FULLY
        for (int64_t v = 0; v < VECTORS; v++) {
            double *at = u + (i + row) * NR + v * LANES;
            x[row][v] += vec_load(at);
            UNROLL_FULLY
            for (int64_t p = 0; p < MR; p++)
                if (p < row)
                    x[row][v] -= l[(i + p) * MR + row] * x[p][v];
            vec_store(at, x[row][v]);
        }
    }
}

/* Rows first to end - 1 of the sliver at column j, which is n wide. */
static void solve_sliver(hpl_step step, int64_t first, int64_t end, int64_t j, int64_t n,
                         const double *triangle)
{
    double *u = step.u + j * step.k;
    if (first == 0)
        swap_rows(step, j, n, u);
    const int64_t blocks = hpl_ceil_div(end - first, MR), row = j / NR % RUN;
    const int64_t rows = first == 0 ? hpl_ceil_div(step.k - row, RUN) : 0;
    prefetcher next = {&step, j + NR, row, {.count = rows, .work = blocks * (blocks + 1) / 2}};
    for (int64_t i = 0; i < end - first; i += MR)
        solve_block(i, hpl_min(MR, end - first - i), triangle + triangle_offset(i), u + first * NR,
                    &next);
    for (int64_t i = first; i < end && step.top; i++)
        copy_row(step.top + i * step.ld_top + j, u + i * NR, n);
}

/* Applies the rows of U before `first` to those from there to end - 1. */
static void apply_solved_rows(const hpl_step *step, int64_t first, int64_t end, int64_t j,
                              int64_t n, double *work)
{
    for (int64_t p = 0; p < first; p += TRIANGLE) {
        for (int64_t i = first; i < end; i += MR) {
            const int64_t m = hpl_min(MR, end - i);
            pack_sliver(m, TRIANGLE, step->l11 + p * step->ld_l11 + i, step->ld_l11, work);
            for (int64_t at = j; at < j + n; at += NR) {
                double *u = step->u + at * step->k;
                any_block(m, NR, TRIANGLE, work, u + p * NR, u + i * NR, NR);
            }
        }
    }
}

static void solve(const hpl_step *step, int64_t j, int64_t n, double *work)
{
    for (int64_t first = 0; first < step->k; first += TRIANGLE) {
        const int64_t end = hpl_min(first + TRIANGLE, step->k);
        apply_solved_rows(step, first, end, j, n, work);
        pack_triangle(end - first, step->l11 + first * (step->ld_l11 + 1), step->ld_l11, work);
        for (int64_t at = j; at < j + n; at += NR)
            solve_sliver(*step, first, end, at, hpl_min(NR, j + n - at), work);
    }
}
