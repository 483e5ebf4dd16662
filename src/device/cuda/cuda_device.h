/* SPDX-License-Identifier: BSD-3-Clause */
/* The CUDA back end. A build without CUDA has these functions too, and they say so. */
#pragma once

#include "device/device.h"

/* Lists the GPUs that this process may see, up to `capacity`. With none it fails, and hpl_error()
 * says why: no CUDA in this build, no driver, driver too old, no device, cuBLAS not found. */
int hpl_cuda_list(hpl_gpu *gpus, int capacity, int *count);

/* Opens one of them, runs each kind of operation once and measures its rates. On failure (no kernel
 * for this card, no memory) nothing is left open. */
int hpl_cuda_open(hpl_device **device, const hpl_gpu *gpu);

/* "CUDA runtime 13.0, driver 13.0, cuBLAS 13.1.0", as far as known; "" in a build without CUDA. */
const char *hpl_cuda_versions(void);
