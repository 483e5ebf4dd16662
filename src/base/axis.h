/* SPDX-License-Identifier: BSD-3-Clause */
/* Block-cyclic indices. Device kernels include this file too. */
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define HPL_ANYWHERE static inline __host__ __device__
#else
#define HPL_ANYWHERE static inline
#endif

/* One dimension of a block-cyclic distribution, as one of its processes sees it. */
typedef struct {
    int64_t nb;
    int procs, me;
} hpl_axis;

HPL_ANYWHERE int64_t hpl_axis_global(hpl_axis axis, int64_t local)
{
    return (local / axis.nb * axis.procs + axis.me) * axis.nb + local % axis.nb;
}

HPL_ANYWHERE int hpl_axis_owner(hpl_axis axis, int64_t global)
{
    return (int)(global / axis.nb % axis.procs);
}

/* How many indices below `global` this process owns: the local index of `global` on its owner. */
HPL_ANYWHERE int64_t hpl_axis_local(hpl_axis axis, int64_t global)
{
    const int64_t block = global / axis.nb;
    const int64_t whole = (block + axis.procs - 1 - axis.me) / axis.procs;
    return whole * axis.nb + (block % axis.procs == axis.me ? global % axis.nb : 0);
}
