/* SPDX-License-Identifier: BSD-3-Clause */
/* The choices that are made as a card opens. Each has a wide margin, so that like cards make the
 * same ones, and round alike. */
#include "device/cuda/backend.h"

#include <stdio.h>

enum { MIDDLE_ORDER = 4096, FEWEST_SAMPLES = 3, MOST_SAMPLES = 20 };

/* A display's watchdog ends a launch of two seconds or more. */
static const double longest_launch_s = 1;
/* A brief product is not held back by power, so the large product's kernel need not win there. */
static const double tolerated_slowdown = 1.1;

/* Noise only slows a sample, so it takes many to believe that. */
static bool large_kernel_is_slower(const hpl_probe *probe)
{
    hpl_probe middle = *probe;
    const int64_t order = hpl_min(probe->n, MIDDLE_ORDER);
    hpl_probe_shape(&middle, order, order, probe->k);
    double large_s = INFINITY, vendors_s = INFINITY;
    for (int samples = 1; samples <= MOST_SAMPLES; samples++) {
        large_s = fmin(large_s, hpl_probe_multiply_s(&middle, hpl_cuda_multiply));
        vendors_s = fmin(vendors_s, hpl_probe_multiply_s(&middle, hpl_cuda_vendors_multiply));
        if (samples >= FEWEST_SAMPLES && large_s <= tolerated_slowdown * vendors_s)
            return false;
    }
    return true;
}

static bool large_kernel_is_wrong(const hpl_probe *probe)
{
    const bool wrong = !hpl_probe_multiplies_rightly(probe, hpl_cuda_large_kernel_multiply);
    if (wrong)
        fprintf(stderr,
                "Warning: cuBLASLt computed a wrong product on %s. Going on with cuBLAS's own "
                "choice of kernels, unless most like cards of this job have no such fault.\n",
                probe->device->name);
    return wrong;
}

void hpl_cuda_tune(hpl_probe *probe, double product_s)
{
    (void)product_s;
    hpl_device_rates *rates = &probe->device->rates;
    if (large_kernel_is_wrong(probe) || large_kernel_is_slower(probe)) {
        probe->gpu->uses_large_kernel = false;
        rates->gemm_flops =
            2.0 * (double)(probe->m * probe->n * probe->k) / hpl_probe_product_s(probe);
    }
    /* Up to the next power of the root of 2. */
    probe->gpu->slice_flops = exp2(ceil(2 * log2(longest_launch_s * rates->gemm_flops)) / 2);
    rates->latency_s = hpl_probe_strip_s(probe, true);
}
