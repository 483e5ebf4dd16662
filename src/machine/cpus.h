/* SPDX-License-Identifier: BSD-3-Clause */
/* Sets of CPUs, or of NUMA nodes, by the kernel's numbers. They are plain values that MPI can carry
 * and that need no freeing. A CPU is a hardware thread. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    HPL_CPUS_MAX = 4096,
    HPL_CPUS_PER_WORD = sizeof(unsigned long) * CHAR_BIT,
    HPL_CPUS_WORDS = HPL_CPUS_MAX / HPL_CPUS_PER_WORD,
};

typedef struct {
    unsigned long words[HPL_CPUS_WORDS];
} hpl_cpus;

static inline void hpl_cpus_add(hpl_cpus *set, int cpu)
{
    set->words[cpu / HPL_CPUS_PER_WORD] |= 1UL << cpu % HPL_CPUS_PER_WORD;
}

static inline bool hpl_cpus_has(const hpl_cpus *set, int cpu)
{
    return set->words[cpu / HPL_CPUS_PER_WORD] >> cpu % HPL_CPUS_PER_WORD & 1;
}

int hpl_cpus_count(const hpl_cpus *set);
bool hpl_cpus_equal(const hpl_cpus *a, const hpl_cpus *b);
bool hpl_cpus_meet(const hpl_cpus *a, const hpl_cpus *b);
hpl_cpus hpl_cpus_and(const hpl_cpus *a, const hpl_cpus *b);
hpl_cpus hpl_cpus_or(const hpl_cpus *a, const hpl_cpus *b);

/* To and from the kernel's list form, 0-7,16-23. Text that does not fit ends in "..."; text that is
 * not a list gives the empty set. */
void hpl_cpus_format(char *text, size_t size, const hpl_cpus *set);
hpl_cpus hpl_cpus_parse(const char *text);

/* To and from hwloc's form. The caller frees the bitmap. */
struct hwloc_bitmap_s *hpl_cpus_to_bitmap(const hpl_cpus *set);
hpl_cpus hpl_cpus_from_bitmap(const struct hwloc_bitmap_s *bitmap);
