/* SPDX-License-Identifier: BSD-3-Clause */
#include "device/cpu/rows.h"

#include "base/arith.h"

hpl_stripes hpl_even_stripes(int64_t m, int domains)
{
    return (hpl_stripes){domains, .stripe_bytes = hpl_ceil_div(m, domains), .row_bytes = 1};
}

hpl_row_supply hpl_row_supply_of(int64_t m, int64_t bands, int64_t unit, hpl_stripes stripes)
{
    return (hpl_row_supply){m, bands, unit, stripes, .left = m * bands};
}

static int64_t stripe_of(const hpl_stripes *stripes, int64_t row)
{
    return (stripes->first_byte + row * stripes->row_bytes) / stripes->stripe_bytes;
}

/* The rows from this one to the end of its stripe, in whole units. */
static int64_t rest_of_stripe(const hpl_row_supply *supply, int64_t row)
{
    const hpl_stripes *stripes = &supply->stripes;
    const int64_t bytes =
        (stripe_of(stripes, row) + 1) * stripes->stripe_bytes - stripes->first_byte;
    return hpl_min(hpl_round_up(hpl_ceil_div(bytes, stripes->row_bytes), supply->unit), supply->m) -
           row;
}

/* Moves the domain on to its next rows, and returns whether it has any. */
static bool find_rows(hpl_row_supply *supply, int domain)
{
    for (int64_t *next = &supply->next[domain]; *next < supply->m * supply->bands;) {
        const int64_t row = *next % supply->m;
        if (stripe_of(&supply->stripes, row) % supply->stripes.domains == domain)
            return true;
        *next += rest_of_stripe(supply, row);
    }
    return false;
}

/* A domain that has run out helps the one that is furthest behind. */
hpl_row_run hpl_row_supply_take(hpl_row_supply *supply, int domain, int64_t most)
{
    /* A run that ended inside a unit could leave rows that no domain would take for its own. */
    if (supply->stripes.domains > 1)
        most = hpl_max(most / supply->unit, 1) * supply->unit;
    domain %= supply->stripes.domains;
    if (!find_rows(supply, domain))
        for (int other = 0; other < supply->stripes.domains; other++)
            if (find_rows(supply, other) && supply->next[other] < supply->next[domain])
                domain = other;
    int64_t *next = &supply->next[domain];
    const int64_t row = *next % supply->m;
    const hpl_row_run run = {*next / supply->m, row, hpl_min(rest_of_stripe(supply, row), most)};
    *next += run.count;
    supply->left -= run.count;
    return run;
}
