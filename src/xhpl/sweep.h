/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs the tests of a plan. */
#pragma once

#include "report/report.h"
#include "xhpl/progress.h"

typedef struct {
    bool profile, trace;
    xhpl_progress_style progress;
} xhpl_instruments;

/* The ranks that run a test together: the job, or with --each-node this node's part of it. */
static inline hpl_job xhpl_solvers(const hpl_plan *plan, const hpl_job *job)
{
    return plan->regime.each_node ? hpl_job_of_node(job) : *job;
}

/* Collective over the job, with one status for all. `report` is zeroed except on rank 0, and gets
 * every verdict. The sweep fails only if it cannot go on, as when results cannot be written. */
int xhpl_sweep(const hpl_plan *plan, const hpl_job *job, xhpl_instruments instruments,
               hpl_report *report);
