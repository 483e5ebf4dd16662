/* SPDX-License-Identifier: BSD-3-Clause */
/* The length of the bulk update's GEMM slices. OpenCL promises no priority between queues, so
 * urgent work may have to wait for the end of a running kernel. */
#include "device/opencl/backend.h"

static const double good_latency_s = 0.5e-3;
static const double shortest_slice_s = 0.15e-3, longest_slice_s = 10e-3;
static const double most_slice_cost = 0.04; /* of the product's time */
/* A CPU gains nothing from short slices, and these keep a tile's rows of L in its cache. */
static const double cpu_slice_s = 25e-3;

static void set_slices(const hpl_probe *p, double slice_s)
{
    p->gpu->slice_flops = slice_s * p->device->rates.gemm_flops;
}

/* Where urgent work gets in beside a running kernel, slices can be long. Otherwise take the
 * shortest that cost the product little, provided that they prove to help. */
void hpl_cl_choose_slices(hpl_probe *probe, double product_s)
{
    const bool on_cpu = ((const hpl_cl *)probe->gpu)->gpu.shares_cores;
    double *latency_s = &probe->device->rates.latency_s;
    set_slices(probe, on_cpu ? cpu_slice_s : longest_slice_s);
    *latency_s = hpl_probe_strip_s(probe, true);
    if (on_cpu || *latency_s <= good_latency_s)
        return;

    const double limit_s = (1 + most_slice_cost) * product_s;
    double slice_s = shortest_slice_s / 2;
    do {
        slice_s *= 2;
        set_slices(probe, slice_s);
    } while (slice_s < *latency_s && hpl_probe_confirmed_product_s(probe, limit_s) > limit_s);

    const double with_short_s = hpl_probe_strip_s(probe, true);
    if (with_short_s < *latency_s / 2)
        *latency_s = with_short_s;
    else
        set_slices(probe, longest_slice_s);
}
