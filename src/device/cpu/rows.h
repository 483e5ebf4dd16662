/* SPDX-License-Identifier: BSD-3-Clause */
/* Hands out the rows of a stage to threads, each thread's nearest first. */
#pragma once

#include "base/team.h"

#include <stdint.h>

/* Where the rows lie: byte b of their buffer is in domain (b / stripe_bytes) mod domains. */
typedef struct {
    int domains;
    int64_t stripe_bytes, first_byte, row_bytes;
} hpl_stripes;

/* For rows that lie equally near to all threads: one stripe for each of `domains`. */
hpl_stripes hpl_even_stripes(int64_t m, int domains);

/* The same m rows are handed out once for each band of columns. A position is band * m + row. */
typedef struct {
    int64_t m, bands, unit;
    hpl_stripes stripes;
    int64_t left;
    int64_t next[HPL_MOST_DOMAINS]; /* each domain's rows before this position are taken */
} hpl_row_supply;

typedef struct {
    int64_t band, first, count;
} hpl_row_run;

/* With several domains, rows are handed out in whole units. */
hpl_row_supply hpl_row_supply_of(int64_t m, int64_t bands, int64_t unit, hpl_stripes stripes);

/* While some are left: takes at most `most` rows, or one unit. They lie in that domain if it has
 * any. */
hpl_row_run hpl_row_supply_take(hpl_row_supply *supply, int domain, int64_t most);
