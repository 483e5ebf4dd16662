/* SPDX-License-Identifier: BSD-3-Clause */
/* Block-cyclic indices. Device kernels include this file too. */
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define HPL_ANYWHERE static inline __host__ __device__
#else
#define HPL_ANYWHERE static inline
#endif

/* One dimension of a block-cyclic distribution, as one of its processes sees it.
 *
 * A later block needs more updates, so in plain turns the last process has the most work. On a
 * reflected axis every other round of blocks is dealt backwards, which evens that out: 0, 1, 2, 2,
 * 1, 0. Its first round may then lack some turns, so that its last, the heaviest, has them all.
 * Those two rounds go forwards, so the narrow last block is on a process with the most blocks. */
typedef struct {
    int64_t nb;
    int procs, me;
    int reflected; /* 0; or 1 or 2, the first round that goes backwards */
    int skipped;   /* the turns that round 0 lacks */
} hpl_axis;

HPL_ANYWHERE hpl_axis hpl_cyclic_axis(int64_t nb, int procs, int me)
{
    const hpl_axis axis = {nb, procs, me, 0, 0};
    return axis;
}

/* All indices on one process. */
HPL_ANYWHERE hpl_axis hpl_whole_axis(void)
{
    return hpl_cyclic_axis(0x7fffffff, 1, 0);
}

/* Takes a turn in the first round to the same process's turn in that round, and back. */
HPL_ANYWHERE int hpl_axis_turn(hpl_axis axis, int turn, int64_t round)
{
    const int backwards = axis.reflected && round > 0 && (round + axis.reflected) % 2 == 0;
    return backwards ? axis.procs - 1 - turn : turn;
}

/* Process 0 has the first block. */
HPL_ANYWHERE int hpl_axis_first_turn(hpl_axis axis)
{
    const int turn = axis.me + axis.skipped;
    return turn < axis.procs ? turn : turn - axis.procs;
}

HPL_ANYWHERE int64_t hpl_axis_global(hpl_axis axis, int64_t local)
{
    const int first = hpl_axis_first_turn(axis);
    const int64_t round = local / axis.nb + (first < axis.skipped);
    const int64_t block = round * axis.procs + hpl_axis_turn(axis, first, round) - axis.skipped;
    return block * axis.nb + local % axis.nb;
}

HPL_ANYWHERE int hpl_axis_owner(hpl_axis axis, int64_t global)
{
    const int64_t place = global / axis.nb + axis.skipped;
    const int first = hpl_axis_turn(axis, (int)(place % axis.procs), place / axis.procs);
    return first - axis.skipped + (first < axis.skipped ? axis.procs : 0);
}

/* How many indices below `global` this process owns: the local index of `global` on its owner. */
HPL_ANYWHERE int64_t hpl_axis_local(hpl_axis axis, int64_t global)
{
    const int first = hpl_axis_first_turn(axis);
    const int64_t place = global / axis.nb + axis.skipped, round = place / axis.procs;
    const int64_t turns_past = place % axis.procs - hpl_axis_turn(axis, first, round);
    const int64_t whole = round - (first < axis.skipped) + (turns_past > 0);
    return whole * axis.nb + (turns_past == 0 ? global % axis.nb : 0);
}
