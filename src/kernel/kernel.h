/* SPDX-License-Identifier: BSD-3-Clause */
/* Single-threaded arithmetic on host memory, in one set for each kind of CPU. */
#pragma once

#include "base/view.h"

/* The operands of an hpl_update (device/device.h), as addresses. */
typedef struct {
    int64_t k, displaced;
    const double *l11, *l21; /* by columns */
    const double *source;    /* the rest by rows */
    double *top;             /* may be NULL */
    double *c;
    double *u; /* k * ld_u elements, in the layout that the set likes */
    int64_t ld_l11, ld_l21, ld_source, ld_top, ld_c, ld_u;
    const hpl_move *to_u, *to_c; /* k and `displaced` of them */
} hpl_step;

/* Rows i to i + m - 1 and columns j to j + n - 1. */
typedef struct {
    int64_t i, m, j, n;
} hpl_tile;

/* c -= a b, all stored by columns; c is m x n. */
typedef void hpl_gemm_kernel(int64_t m, int64_t n, int64_t k, const double *a, int64_t lda,
                             const double *b, int64_t ldb, double *c, int64_t ldc);

/* One pass down column x of a panel, m > 0 long, which follows the k columns at l: multiplies the
 * last of those by `scale`, subtracts l u from x, and returns the first place where |x| is largest.
 */
typedef int64_t hpl_column_kernel(int64_t m, int64_t k, double *l, int64_t ld, double scale,
                                  const double *u);

/* to[j * ld_to + i] = from[i * ld_from + j], for i < m and j < n. */
typedef void hpl_transpose_kernel(int64_t m, int64_t n, const double *from, int64_t ld_from,
                                  double *to, int64_t ld_to);

/* Doubles in the `work` that each caller of solve and multiply brings, aligned to a cache line. */
enum { HPL_KERNEL_WORK = 1 << 17 };

typedef struct hpl_kernels {
    const char *name;
    bool rounds_by_shape; /* so its bits may depend on how a product is cut into tiles */

    /* Tiles start at multiples of `unit`, and are best kept within `largest(k)`. */
    struct {
        int64_t m, n;
    } unit;
    hpl_tile (*largest)(int64_t k);
    /* Moves the rows, solves for U and stores it, in columns j to j + n - 1. */
    void (*solve)(const hpl_step *step, int64_t j, int64_t n, double *work);
    /* c -= l21 U in one tile, once its columns are solved. `again` promises that the last call with
     * this `work` had the same step and rows. */
    void (*multiply)(const hpl_step *step, hpl_tile tile, bool again, double *work);

    hpl_gemm_kernel *panel_gemm; /* for tall a and c */
    hpl_column_kernel *column;
    hpl_transpose_kernel *transpose;
} hpl_kernels;

/* Sets *kernels to the set called `name`: "blas", "avx2", "avx512" or "neon"; "auto" or NULL times
 * the best set that this CPU runs against the BLAS and takes the faster. Fails with HPL_BAD_INPUT
 * for another name, and HPL_NO_RESOURCE if the CPU lacks the instructions. */
int hpl_kernels_select(const hpl_kernels **kernels, const char *name);

/* The widest packed set that this CPU runs; NULL if it runs none. */
const hpl_kernels *hpl_kernels_packed(void);

/* Sizes the packed sets' tiles for a core's second-level cache; 0 for the usual one. Call it before
 * any thread multiplies. */
void hpl_kernels_fit_cache(double level_2_bytes);

/* b = inverse(l) b, both stored by columns; l is k x k and unit lower triangular. */
void hpl_solve_lower(int64_t k, int64_t n, const double *l, int64_t ldl, double *b, int64_t ldb);

/* Keeps the BLAS from starting threads of its own. Every thread of the team calls it once. */
void hpl_blas_single_thread(void);
/* The BLAS maps up to this much for each thread that calls it. Under a ulimit,
 * hpl_blas_single_thread() has that done at once, and ends the job if it does not fit. */
enum { HPL_BLAS_BUFFER_BYTES = 128 << 20 };
/* How many such buffers it has mapped. */
int hpl_blas_buffers(void);
/* OpenBLAS has buffers for only so many callers at once, and crashes or errs with more. Every call
 * above level 1 goes through this, where it waits its turn. */
#define HPL_BLAS_CALL(call) (hpl_blas_enter(), call, hpl_blas_leave())
void hpl_blas_enter(void);
void hpl_blas_leave(void);
/* Whether that lets only one thread in, as a serial OpenBLAS needs. */
bool hpl_blas_takes_turns(void);
/* Whether it is OpenBLAS, BLIS or MKL, whose own threads can be turned off. */
bool hpl_blas_is_known(void);
/* The library, its version and its kernel: "OpenBLAS 0.3.21 (Zen kernel)". */
const char *hpl_blas_describe(void);
