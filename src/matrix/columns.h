/* SPDX-License-Identifier: BSD-3-Clause */
/* Which process column has which block column of [A|b]. Nothing else assumes how they are dealt. */
#pragma once

#include "base/axis.h"

enum { HPL_BALANCED_COLUMNS = 256, HPL_LONGEST_PERIOD = 1024 };

/* Plain data. Block column k belongs to process column owners[k mod period]. Zeroed, it is the
 * block-cyclic distribution. */
typedef struct {
    int period;
    uint8_t owners[HPL_LONGEST_PERIOD];
} hpl_balance;

/* Gives each of `procs` process columns as many block columns in a period as its weight, evenly
 * spread. Weights are positive; if they add up to more than a period holds, they are scaled down.
 */
hpl_balance hpl_balance_of(const int *weights, int procs);
/* That process column's block columns in a period; 1 in the block-cyclic distribution. */
int hpl_balance_weight(const hpl_balance *balance, int proc);

/* The distribution, as one process column sees it. */
typedef struct {
    int64_t nb;
    int procs, me;
    const hpl_balance *balance; /* borrowed */
    hpl_axis in_turn;           /* how they are dealt if that has no period */
} hpl_columns;

int hpl_columns_owner(hpl_columns columns, int64_t global);
/* How many columns before `global` this process column has: the local index of `global` on its
 * owner. */
int64_t hpl_columns_local(hpl_columns columns, int64_t global);
int64_t hpl_columns_global(hpl_columns columns, int64_t local);
/* Without weights, one of these has the most columns of [A|b]. */
enum { HPL_WIDEST_CANDIDATES = 3 };
void hpl_columns_widest(hpl_columns columns, int64_t n, int procs[HPL_WIDEST_CANDIDATES]);
/* Its part of all columns, in the long run. */
double hpl_columns_share(hpl_columns columns);

/* Some local columns in a row that lie as they would on a block-cyclic axis, which is what the
 * generators take: they are `count` of that axis's local columns, from `first` on. */
typedef struct {
    hpl_axis axis;
    int64_t first, count;
} hpl_column_run;

/* The longest run that starts at local column `local` and ends by `end`. */
hpl_column_run hpl_columns_run(hpl_columns columns, int64_t local, int64_t end);
