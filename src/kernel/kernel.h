/* SPDX-License-Identifier: BSD-3-Clause */
/* Single-threaded arithmetic on host memory, in one set for each kind of CPU. */
#pragma once

typedef struct hpl_kernels hpl_kernels;

/* Sets *kernels to the set called `name`: "blas", "avx2" or "avx512"; "auto" or NULL times the best
 * set that this CPU runs against the BLAS and takes the faster. Fails with HPL_BAD_INPUT for
 * another name, and HPL_NO_RESOURCE if the CPU lacks the instructions. */
int hpl_kernels_select(const hpl_kernels **kernels, const char *name);
const char *hpl_kernels_name(const hpl_kernels *kernels);

/* Keeps the BLAS from starting threads of its own. Every thread of the team calls it once. */
void hpl_blas_single_thread(void);
/* The library, its version and its kernel: "OpenBLAS 0.3.21 (Zen kernel)". */
const char *hpl_blas_describe(void);
