/* SPDX-License-Identifier: BSD-3-Clause */
/* How a job divides the matrix and the work between its GPUs and their hosts. */
#pragma once

#include "device/device.h"

#define HPL_AUTO_SHARE (-1.0)

/* The same on every rank of a grid, with or without a GPU of its own. Zeroed, it keeps all of the
 * matrix on each rank's device. */
typedef struct {
    double device_bytes; /* the most that a rank may allocate on its GPU; 0 for no limit */
    double cpu_share;    /* of each step's update, from 0 to 1; or HPL_AUTO_SHARE */
    bool gpu_aware_mpi;  /* MPI takes device memory */

    /* Those of the slowest rank with a GPU; 0 if they have not been measured. */
    hpl_device_rates gpu;
    double cpu_flops;
} hpl_offload;

/* device_bytes, or infinity. */
double hpl_offload_budget(const hpl_offload *offload);
/* Whether the CPU takes part in the update of columns in host memory. */
bool hpl_offload_uses_cpu(const hpl_offload *offload);
/* The terms for a rank that has about `cols` columns. An automatic share becomes 1 if the GPU is
 * too slow to make up for the cost of sharing. */
hpl_offload hpl_offload_for_size(hpl_offload offload, int64_t cols);
/* Whether it pays to keep columns from the GPU, which has room for them, for the CPU's sake. */
bool hpl_offload_cpu_pays(const hpl_offload *offload, int64_t cols);
/* Whether the GPU is so much the slower that panels are best left whole to the CPU. */
bool hpl_offload_cpu_leads(const hpl_offload *offload);
/* The fraction of the columns, from the left, to keep in host memory for the CPU's sake, given that
 * the fraction `least` is there for want of device memory. */
double hpl_offload_host_part(const hpl_offload *offload, int64_t nb, double least);

/* The block size for a p x q grid with GPUs, when the user names none. Without rates it takes the
 * GPU for a fast one. */
int64_t hpl_offload_default_nb(const hpl_offload *offload, int64_t n, int p, int q);
/* How many times longer a solve takes with that fraction of the columns in host memory than with
 * none, roughly. Needs the rates. */
double hpl_offload_slowdown(const hpl_offload *offload, int64_t nb, double host_part);
