/* SPDX-License-Identifier: BSD-3-Clause */
/* Chooses N for a run that names none. */
#pragma once

#include "input/plan.h"
#include "job/job.h"

/* Collective over the job, with one status for all. Sets the plan's one N so that its first test
 * fits in memory and takes about `seconds`, by timing short solves that are never reported. */
int xhpl_size_problem(hpl_plan *plan, const hpl_job *job, double seconds);
