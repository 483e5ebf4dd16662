/* SPDX-License-Identifier: BSD-3-Clause */
/* The FNV-1a hash. It tells data apart, but not against an adversary. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HPL_EMPTY_HASH UINT64_C(0xcbf29ce484222325)

/* Each returns the hash of what `hash` covered, followed by this. */
static inline uint64_t hpl_hash(uint64_t hash, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
    return hash;
}

static inline uint64_t hpl_hash_text(uint64_t hash, const char *text)
{
    return hpl_hash(hash, text, strlen(text) + 1);
}
