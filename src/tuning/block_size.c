/* SPDX-License-Identifier: BSD-3-Clause */
#include "tuning/block_size.h"

#include "base/arith.h"
#include "tuning/split.h"

int64_t hpl_lu_default_nb(int64_t n, bool on_host)
{
    if (on_host)
        return n < 3000 ? 96 : n < 12000 ? 144 : n < 20000 ? 168 : 240;
    return n < 8000 ? 256 : n < 30000 ? 512 : 1024;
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
