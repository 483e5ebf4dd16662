/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs the tests of a plan. */
#pragma once

#include "report/report.h"

typedef struct {
    bool profile, trace;
} xhpl_instruments;

/* Collective over the job, with one status for all. `report` is zeroed except on rank 0, and gets
 * every verdict. The sweep fails only if it cannot go on, as when results cannot be written. */
int xhpl_sweep(const hpl_plan *plan, const hpl_job *job, xhpl_instruments instruments,
               hpl_report *report);
