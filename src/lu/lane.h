/* SPDX-License-Identifier: BSD-3-Clause */
/* A lane applies each step in turn to its part of one slab's trailing columns, without blocking.
 *
 * At step k, look-ahead lane i has global block column k + 1 + i, and the bulk lanes share out what
 * lies beyond those. A lane starts a step when the panel is here and its blocks have had all
 * earlier steps, from whichever lanes. So one lane's rows are exchanged while another's are
 * multiplied. */
#pragma once

#include "lu/dealer.h"
#include "lu/exchange.h"
#include "lu/panel.h"

typedef enum {
    HPL_LANE_WAITING,
    HPL_LANE_EXCHANGING,
    HPL_LANE_UPDATING,   /* on the slab's own device */
    HPL_LANE_DISPLACING, /* a GPU's host slab goes through these two instead */
    HPL_LANE_DEALT,
} hpl_lane_state;

typedef struct {
    hpl_slab_kind slab;
    int ahead;       /* the look-ahead lane's i; the depth in a bulk lane */
    int part, parts; /* of the bulk; 0 of 1 in a look-ahead lane */
} hpl_lane_role;

typedef struct {
    hpl_lane_role role;
    hpl_device *device; /* the slab's */
    hpl_queue queue;
    hpl_lane_state state;
    int64_t step;       /* it has finished all before this one */
    int64_t first, end; /* its local blocks in this step */
    int64_t checked;    /* blocks before this one are known to be ready for the step */
    hpl_exchange exchange;
    hpl_deal deal;
    hpl_view scratch;
    hpl_event *event;
    double started, flops;
} hpl_lane;

typedef struct hpl_lu hpl_lu;

/* Appends a lane to lu's. The ranks of a process column add the same ones. */
void hpl_lane_add(hpl_lu *lu, hpl_lane_role role);
/* Notes a finished update. Kept apart, since another lane may be waiting for it. */
void hpl_lane_collect(hpl_lane *lane, hpl_lu *lu);
void hpl_lane_advance(hpl_lane *lane, hpl_lu *lu);
