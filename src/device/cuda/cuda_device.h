/* SPDX-License-Identifier: BSD-3-Clause */
/* The CUDA back end. A build without CUDA has these functions too, and they say so. */
#pragma once

#include "base/arith.h"
#include "device/gpus.h"

/* Lists the GPUs that this process may see, up to `capacity`. With none it fails, and hpl_error()
 * says why: no CUDA in this build, no driver, driver too old, no device, cuBLAS not found. */
int hpl_cuda_list(hpl_gpu *gpus, int capacity, int *count);

/* Makes one of them this thread's current device, with a context. */
int hpl_cuda_select(const hpl_gpu *gpu);

/* Opens one of them, runs each kind of operation once and measures its rates. On failure (no kernel
 * for this card, no memory) nothing is left open. */
int hpl_cuda_open(hpl_device **device, const hpl_gpu *gpu);

/* False if the MPI library says that it takes no CUDA memory. Alone in its file, so that a test can
 * link another in its place. */
bool hpl_cuda_mpi_may_take(void);

int hpl_cuda_bad_settings(const hpl_gpu *gpu, hpl_bad_setting found[HPL_BAD_SETTINGS_MAX]);

/* "CUDA runtime 13.0, driver 13.0, cuBLAS 13.1.0", as far as known; "" in a build without CUDA. */
const char *hpl_cuda_versions(void);

/* The bytes of cuBLAS workspace that each queue holds, if it computes. cuBLAS asks for 32 MiB on
 * the large cards, and 4 MiB on the others; with less than 16 KiB its routines may fail. */
static inline size_t hpl_cuda_workspace(const hpl_gpu *gpu)
{
    return (size_t)hpl_clamp((int64_t)hpl_gpu_usable(gpu) / 1024, 16 << 10, 32 << 20);
}

/* The bytes to leave free on a card of that size: for what the driver and MPI allocate later, and
 * for the rounding of buffers. */
static inline size_t hpl_cuda_reserve(size_t memory)
{
    return (size_t)hpl_min((int64_t)memory / 16, 512 << 20);
}
