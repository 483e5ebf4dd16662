/* SPDX-License-Identifier: BSD-3-Clause */
/* One step's factored block column, and its way along the process row. */
#pragma once

#include "grid/bcast.h"
#include "lu/swap.h"
#include "matrix/matrix.h"

typedef enum {
    HPL_PANEL_IDLE,    /* unused, being factored, or known to all of the row */
    HPL_PANEL_SENDING, /* here it was factored, and pieces have yet to leave */
    HPL_PANEL_ARRIVING,
    HPL_PANEL_FORWARDING,
} hpl_panel_state;

typedef struct {
    int64_t step;
    int64_t first, width; /* its global columns */
    int root;             /* the process column that factors it */
    /* By columns: L11 and U11, on every process row, then this rank's rows of L21. */
    hpl_staged l;
    int64_t *pivots;
    hpl_swap swap;

    hpl_device *device;
    hpl_staged memory;
    hpl_staged message; /* in that memory: the pivots, as doubles on the host only, then l */
    hpl_panel_state state;
    hpl_bcast bcast;
    int slot, uploaded;
    double started;
    bool complete; /* `ready` has been recorded for this step */
    hpl_event *ready, **downloaded;
} hpl_panel;

/* Collective over `row` if that has several ranks, even if the pool has failed; a pool that only
 * counts comes with MPI_COMM_NULL. Destroy accepts a zeroed panel. */
void hpl_panel_create(hpl_panel *panel, hpl_pool *pool, const hpl_matrix *a, MPI_Comm row,
                      hpl_bcast_variant variant, int slot);
void hpl_panel_destroy(hpl_panel *panel);

/* Gives a panel that is out of use the shape of this step's. */
void hpl_panel_begin(hpl_panel *panel, const hpl_matrix *a, int64_t step);
/* Every rank of the row starts it; the root once it has the pivots and has queued the last of l on
 * the urgent queue. */
void hpl_panel_share(hpl_panel *panel);
void hpl_panel_advance(hpl_panel *panel, hpl_recorder *recorder);

/* Whether l.device and the swap's lists can be used on any queue. */
bool hpl_panel_ready(hpl_panel *panel);
/* Whether it is ready, and no longer needed by the broadcast. */
bool hpl_panel_settled(hpl_panel *panel);

static inline hpl_view hpl_panel_l11(const hpl_panel *panel)
{
    return hpl_view_rows(panel->l.device, 0, panel->width);
}

static inline hpl_view hpl_panel_l21(const hpl_panel *panel)
{
    return hpl_view_last_rows(panel->l.device, panel->l.device.rows - panel->width);
}
