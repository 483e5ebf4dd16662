/* SPDX-License-Identifier: BSD-3-Clause */
#include "machine/cpus.h"

#include "base/error.h"

#include <hwloc.h>
#include <string.h>

int hpl_cpus_count(const hpl_cpus *set)
{
    int count = 0;
    for (int i = 0; i < HPL_CPUS_WORDS; i++)
        count += __builtin_popcountl(set->words[i]);
    return count;
}

bool hpl_cpus_equal(const hpl_cpus *a, const hpl_cpus *b)
{
    return memcmp(a->words, b->words, sizeof a->words) == 0;
}

bool hpl_cpus_meet(const hpl_cpus *a, const hpl_cpus *b)
{
    for (int i = 0; i < HPL_CPUS_WORDS; i++)
        if (a->words[i] & b->words[i])
            return true;
    return false;
}

hpl_cpus hpl_cpus_and(const hpl_cpus *a, const hpl_cpus *b)
{
    hpl_cpus both;
    for (int i = 0; i < HPL_CPUS_WORDS; i++)
        both.words[i] = a->words[i] & b->words[i];
    return both;
}

hpl_cpus hpl_cpus_or(const hpl_cpus *a, const hpl_cpus *b)
{
    hpl_cpus either;
    for (int i = 0; i < HPL_CPUS_WORDS; i++)
        either.words[i] = a->words[i] | b->words[i];
    return either;
}

void hpl_cpus_format(char *text, size_t size, const hpl_cpus *set)
{
    static const char more[] = "...";
    hwloc_bitmap_t bitmap = hpl_cpus_to_bitmap(set);
    if ((size_t)hwloc_bitmap_list_snprintf(text, size, bitmap) >= size)
        memcpy(text + size - sizeof more, more, sizeof more);
    hwloc_bitmap_free(bitmap);
}

hpl_cpus hpl_cpus_parse(const char *text)
{
    hpl_cpus set = {0};
    hwloc_bitmap_t bitmap = hpl_cpus_to_bitmap(&set);
    if (hwloc_bitmap_list_sscanf(bitmap, text) == 0)
        set = hpl_cpus_from_bitmap(bitmap);
    hwloc_bitmap_free(bitmap);
    return set;
}

hwloc_bitmap_t hpl_cpus_to_bitmap(const hpl_cpus *set)
{
    hwloc_bitmap_t bitmap = hwloc_bitmap_alloc();
    if (!bitmap || hwloc_bitmap_from_ulongs(bitmap, HPL_CPUS_WORDS, set->words) != 0)
        hpl_fatal("out of memory for a set of CPUs");
    return bitmap;
}

hpl_cpus hpl_cpus_from_bitmap(hwloc_const_bitmap_t bitmap)
{
    hpl_cpus set;
    hwloc_bitmap_to_ulongs(bitmap, HPL_CPUS_WORDS, set.words);
    return set;
}
