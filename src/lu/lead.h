/* SPDX-License-Identifier: BSD-3-Clause */
/* How the panel runs ahead of the far columns.
 *
 * Early in a solve an update takes longer than a panel, and toward the end a panel takes longer. So
 * columns are updated in the order in which panels will need them. The far columns fall behind, and
 * their updates keep the device busy while the CPU factors the last panels.
 *
 * The columns lie in fixed groups, each of which takes the steps at its own pace. The groups narrow
 * toward the right, since the backlog of each has to hide the panels of the one before it. A launch
 * has a cost of its own, so neighbouring groups go as one until the panel comes within reach.
 *
 * None of this depends on timing, and all of it is the same on the ranks of a process column. */
#pragma once

#include "lu/params.h"
#include "lu/steps.h"

typedef struct {
    const hpl_matrix *a;
    hpl_steps steps;
    int depth;
    double ring_panels; /* the ring has room for so many of the first panel */
    int most;           /* steps that the panel can be ahead of any column */
    int least_tasks;
    int groups;
    int64_t edges[HPL_MOST_BULK_TASKS + 1]; /* the first local block of each group, and the end */
} hpl_lead_plan;

/* Borrows the matrix, which has its slabs. */
hpl_lead_plan hpl_lead_plan_of(const hpl_matrix *a, hpl_steps steps, int depth, hpl_lu_split split);

/* About the last panel that fits in the ring while that of `step` is still there. */
int64_t hpl_lead_reach(const hpl_lead_plan *plan, int64_t step);

/* In that step, the group's task has the local blocks from edges[group] up to this one, less those
 * of the look-ahead. It has none while a task to its left takes the group along. */
int64_t hpl_lead_task_end(const hpl_lead_plan *plan, int group, int64_t step);
