/* SPDX-License-Identifier: BSD-3-Clause */
#include "matrix/columns.h"

#include "base/arith.h"

#include <assert.h>

/* Each block goes to the process column that is furthest behind its share. */
hpl_balance hpl_balance_of(const int *weights, int procs)
{
    assert(procs <= HPL_BALANCED_COLUMNS);
    int64_t sum = 0;
    for (int i = 0; i < procs; i++)
        sum += weights[i];
    hpl_balance balance = {0};
    int scaled[HPL_BALANCED_COLUMNS], behind[HPL_BALANCED_COLUMNS] = {0};
    for (int i = 0; i < procs; i++) {
        const int64_t room = HPL_LONGEST_PERIOD - procs;
        scaled[i] = sum <= HPL_LONGEST_PERIOD ? weights[i] : 1 + (int)(weights[i] * room / sum);
        balance.period += scaled[i];
    }
    for (int block = 0; block < balance.period; block++) {
        int next = 0;
        for (int i = 0; i < procs; i++) {
            behind[i] += scaled[i];
            next = behind[i] > behind[next] ? i : next;
        }
        behind[next] -= balance.period;
        balance.owners[block] = (uint8_t)next;
    }
    return balance;
}

/* Among a period's first `end` blocks. */
static int owned(const hpl_balance *balance, int proc, int64_t end)
{
    int count = 0;
    for (int64_t block = 0; block < end; block++)
        count += balance->owners[block] == proc;
    return count;
}

int hpl_balance_weight(const hpl_balance *balance, int proc)
{
    return balance->period > 0 ? owned(balance, proc, balance->period) : 1;
}

int hpl_columns_owner(hpl_columns columns, int64_t global)
{
    const hpl_balance *balance = columns.balance;
    if (balance->period == 0)
        return hpl_axis_owner(columns.in_turn, global);
    return balance->owners[global / columns.nb % balance->period];
}

int64_t hpl_columns_local(hpl_columns columns, int64_t global)
{
    const hpl_balance *balance = columns.balance;
    if (balance->period == 0)
        return hpl_axis_local(columns.in_turn, global);
    const int64_t block = global / columns.nb;
    const int64_t whole = block / balance->period * hpl_balance_weight(balance, columns.me) +
                          owned(balance, columns.me, block % balance->period);
    const int64_t part = hpl_columns_owner(columns, global) == columns.me ? global % columns.nb : 0;
    return whole * columns.nb + part;
}

int64_t hpl_columns_global(hpl_columns columns, int64_t local)
{
    const hpl_balance *balance = columns.balance;
    if (balance->period == 0)
        return hpl_axis_global(columns.in_turn, local);
    const int64_t block = local / columns.nb;
    const int weight = hpl_balance_weight(balance, columns.me);
    assert(weight > 0);
    int64_t place = -1;
    for (int64_t passed = 0; passed <= block % weight;)
        passed += balance->owners[++place] == columns.me;
    return (block / weight * balance->period + place) * columns.nb + local % columns.nb;
}

/* The first two have the most blocks, and only one of them can have a narrow last block. */
void hpl_columns_widest(hpl_columns columns, int64_t n, int procs[HPL_WIDEST_CANDIDATES])
{
    procs[0] = 0;
    procs[1] = 1 % columns.procs;
    procs[2] = hpl_columns_owner(columns, n);
}

double hpl_columns_share(hpl_columns columns)
{
    const int period = columns.balance->period > 0 ? columns.balance->period : columns.procs;
    return (double)hpl_balance_weight(columns.balance, columns.me) / period;
}

hpl_column_run hpl_columns_run(hpl_columns columns, int64_t local, int64_t end)
{
    if (columns.balance->period == 0)
        return (hpl_column_run){columns.in_turn, local, end - local};
    return (hpl_column_run){hpl_whole_axis(), hpl_columns_global(columns, local),
                            hpl_min(end - local, columns.nb - local % columns.nb)};
}
