/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/offload.h"

#include "base/arith.h"
#include "lu/lu.h"

#include <math.h>

/* A CPU with less than this part of the GPU's rate would lose on the panel what it adds. */
static const double USEFUL_CPU = 0.05;
/* What is left of a rate beside the panel, or after cutting the work into tiles. */
static const double CPU_EFFICIENCY = 0.9, STREAM_EFFICIENCY = 0.95;
/* More columns go to the host only for a gain that the estimate can be trusted with. */
static const double WORTHWHILE = 0.98;

/* Sharing a solve costs about as much as this many columns more would. */
static const double SHARING_COLUMNS = 6000;
/* A side that is at least this part as fast as the other is never left out. */
static const double ALWAYS_USEFUL = 0.5;

enum { STEPS = 64, CHOICES = 16 };

double hpl_offload_budget(const hpl_offload *offload)
{
    return offload->device_bytes > 0 ? offload->device_bytes : INFINITY;
}

bool hpl_offload_uses_cpu(const hpl_offload *offload)
{
    if (offload->cpu_share != HPL_AUTO_SHARE)
        return offload->cpu_share > 0;
    return offload->cpu_flops > USEFUL_CPU * offload->gpu.gemm_flops;
}

static bool adds_enough(double flops, double to_flops, int64_t cols)
{
    return flops >= to_flops * fmin(SHARING_COLUMNS / (double)hpl_max(cols, 1), ALWAYS_USEFUL);
}

hpl_offload hpl_offload_for_size(hpl_offload offload, int64_t cols)
{
    if (offload.cpu_share == HPL_AUTO_SHARE &&
        !adds_enough(offload.gpu.gemm_flops, offload.cpu_flops, cols))
        offload.cpu_share = 1;
    return offload;
}

bool hpl_offload_cpu_pays(const hpl_offload *offload, int64_t cols)
{
    return offload->cpu_share != HPL_AUTO_SHARE ||
           adds_enough(offload->cpu_flops, offload->gpu.gemm_flops, cols);
}

bool hpl_offload_cpu_leads(const hpl_offload *offload)
{
    return hpl_offload_uses_cpu(offload) && offload->cpu_flops > 2 * offload->gpu.gemm_flops;
}

/* The time of a solve, in some unit. A step lasts as long as the two sides need for all of it, as
 * the GPU needs for its own columns, or as the CPU and the link need for the host's. */
static double estimate(const hpl_offload *offload, int64_t nb, double host_part)
{
    const double gpu = offload->gpu.gemm_flops;
    const double cpu = CPU_EFFICIENCY * offload->cpu_flops;
    const double link = offload->gpu.link_bytes / sizeof(double) * 2 * (double)nb;
    double total = 0;
    for (int step = 0; step < STEPS; step++) {
        const double left = (step + 0.5) / STEPS;
        const double resident = fmin(left, 1 - host_part);
        const double host = left - resident;
        const double together =
            (resident * STREAM_EFFICIENCY + host) / (gpu * STREAM_EFFICIENCY + cpu);
        total += left * fmax(together, fmax(resident / gpu, host / (cpu + link)));
    }
    return total;
}

double hpl_offload_host_part(const hpl_offload *offload, int64_t nb, double least)
{
    if (!hpl_offload_uses_cpu(offload))
        return least;
    /* The left columns finish first. This many keep a fixed share up for 63/64 of the work. */
    if (offload->cpu_share != HPL_AUTO_SHARE)
        return fmax(least, 1 - (1 - offload->cpu_share) / 4);

    double best = least;
    double best_time = WORTHWHILE * estimate(offload, nb, least);
    for (int choice = 1; choice <= CHOICES; choice++) {
        const double part = least + (1 - least) * choice / CHOICES;
        const double time = estimate(offload, nb, part);
        if (time < best_time) {
            best = part;
            best_time = time;
        }
    }
    return best;
}

double hpl_offload_slowdown(const hpl_offload *offload, int64_t nb, double host_part)
{
    return estimate(offload, nb, host_part) / estimate(offload, nb, 0);
}

static double expected_cpu_share(const hpl_offload *offload)
{
    if (!hpl_offload_uses_cpu(offload))
        return 0;
    if (offload->cpu_share != HPL_AUTO_SHARE)
        return offload->cpu_share;
    return offload->cpu_flops / (offload->cpu_flops + offload->gpu.gemm_flops);
}

/* Whether columns must stream, over a link that cannot feed the GPU at this depth. */
static bool starves(const hpl_offload *offload, int64_t n, int64_t nb, hpl_place place)
{
    hpl_lu_params params = {.n = n, .nb = nb, .depth = 1, .offload = *offload};
    params.offload.cpu_share = 0;
    const double link_flops = offload->gpu.link_bytes / sizeof(double) * 2 * (double)nb;
    return offload->gpu.gemm_flops >= link_flops &&
           hpl_lu_footprint(&params, place, false).matrix_host > 0;
}

int64_t hpl_offload_default_nb(const hpl_offload *offload, int64_t n, int p, int q)
{
    /* With this share the CPU's rate matters, and deep panels would take it from the update. */
    static const double large_share = 0.25;
    enum { NB_BESIDE_CPU = 512, LEAST_NB = 16, PANELS = 2 };

    int64_t nb = hpl_lu_default_nb(n, hpl_offload_cpu_leads(offload));
    if (expected_cpu_share(offload) >= large_share)
        nb = hpl_min(nb, NB_BESIDE_CPU);
    else if (starves(offload, n, nb, (hpl_place){p, q, 0, 0}))
        nb *= 2;
    const double rows = (double)hpl_ceil_div(n, p);
    const double most_doubles = hpl_offload_budget(offload) / 3 / sizeof(double);
    while (nb / 2 >= LEAST_NB && PANELS * (rows + (double)nb) * (double)nb > most_doubles)
        nb /= 2;
    return nb;
}
