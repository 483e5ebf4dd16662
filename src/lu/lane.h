/* SPDX-License-Identifier: BSD-3-Clause */
/* A lane applies each step in turn to its part of the trailing columns, without blocking.
 *
 * At step k, look-ahead lane i has global block column k + 1 + i, and the bulk lanes share out what
 * lies beyond those. A lane starts a step when the panel is here and its blocks have had all
 * earlier steps, from whichever lanes. So one lane's rows are exchanged while another's are
 * multiplied. */
#pragma once

#include "lu/exchange.h"
#include "lu/panel.h"

typedef enum { HPL_LANE_WAITING, HPL_LANE_EXCHANGING, HPL_LANE_UPDATING } hpl_lane_state;

typedef struct {
    int index; /* the look-ahead lanes come first */
    hpl_lane_state state;
    int64_t step;       /* it has finished all before this one */
    int64_t first, end; /* its local blocks in this step */
    int64_t checked;    /* blocks before this one are known to be ready for the step */
    hpl_exchange exchange;
    hpl_view scratch;
    hpl_event *event;
    double started;
} hpl_lane;

typedef struct hpl_lu hpl_lu;

void hpl_lane_create(hpl_lane *lane, hpl_lu *lu, int index);
/* Notes a finished update. Kept apart, since another lane may be waiting for it. */
void hpl_lane_collect(hpl_lane *lane, hpl_lu *lu);
void hpl_lane_advance(hpl_lane *lane, hpl_lu *lu);
