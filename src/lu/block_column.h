/* SPDX-License-Identifier: BSD-3-Clause */
/* Factors a block column of the matrix into a panel, over a process column. */
#pragma once

#include "lu/panel.h"
#include "lu/strip.h"
#include "lu/wait.h"

enum { HPL_STRIP_TAG = HPL_PIVOT_TAG + 1 };

/* What lasts from panel to panel. The caller sets the first three, which are borrowed. */
typedef struct {
    const hpl_matrix *a;
    const hpl_lu_tuning *tuning;
    const hpl_waiter *waiter;

    hpl_device *device;
    hpl_strip_solver strips;
    hpl_swap swap;         /* a strip's pivots, for the rest of the panel */
    hpl_exchange exchange; /* with several process rows */
    hpl_view transposed;   /* room for U11 on its way to the host slab */
    hpl_queue up, down;    /* for the strips' copies */
    hpl_event *followed, *downloaded, *swapped;

    hpl_panel *panel; /* NULL between panels */
    hpl_panel_tuning chosen;
} hpl_block_column;

/* Collective over the node, even if the pool has failed. Borrows the channel. */
void hpl_block_column_create(hpl_block_column *column, hpl_pool *pool, const hpl_channel *channel,
                             const hpl_lu_params *params, hpl_engine engine);

/* Collective, once local block `block`, which has the panel, has had all earlier steps. Publishes
 * each strip. On return the pivots are known, and the last of the work is on the urgent queue. */
void hpl_block_column_factor(hpl_block_column *column, hpl_panel *panel, int64_t block);
