/* SPDX-License-Identifier: BSD-3-Clause */
/* How many of a rank's threads factor a panel. */
#pragma once

#include "lu/params.h"

typedef struct {
    int threads;        /* the rank's */
    double cache_bytes; /* each thread's share of all levels; 0 if unknown */
    double reach_bytes; /* the caches that one thread alone could fill */
    bool on_host;       /* the same threads do the update */
    int p, q, depth;
    double rows, cols; /* of this rank's trailing matrix */
    double width;      /* of a strip */
    bool first;        /* no update runs beside this panel */
} hpl_panel_setting;

int hpl_tune_panel_threads(hpl_panel_setting s);
