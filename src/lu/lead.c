/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/lead.h"

#include <math.h>

/* From the right. b goes with the last group. */
static void place_edges(hpl_lead_plan *plan, hpl_lead lead)
{
    const hpl_slab *slab = &plan->a->slabs[HPL_DEVICE_SLAB];
    const int64_t first_bulk = hpl_first_step(plan->steps) + 1 + plan->depth;
    const int64_t first =
        hpl_clamp(hpl_matrix_blocks_before(plan->a, first_bulk), slab->first, slab->end);
    const int64_t end = slab->end - plan->a->has_b;
    int64_t from_end[HPL_MOST_BULK_TASKS];
    int inner = 0;
    for (int64_t blocks = lead.group_blocks;
         end - blocks > first && inner + 1 < HPL_MOST_BULK_TASKS;
         blocks += hpl_max(blocks / lead.group_divisor, lead.group_blocks))
        from_end[inner++] = blocks;

    plan->groups = first < slab->end ? inner + 1 : 0;
    plan->edges[0] = first;
    for (int i = 0; i < inner; i++)
        plan->edges[inner - i] = end - from_end[i];
    plan->edges[inner + 1] = slab->end;
}

/* How many panels fit in the ring, from one of that many global rows on. A panel's length is in
 * proportion to its rows, and half a panel's room is lost where the ring wraps round. */
static int64_t panels_in_ring(const hpl_lead_plan *plan, int64_t rows)
{
    const hpl_matrix *a = plan->a;
    const double nb = (double)a->cols.nb;
    const double top_and_patch = nb * a->rows.procs * (a->cols.procs > 1 ? 3 : 1);
    const double room = plan->ring_panels * nb * ((double)a->n + top_and_patch);
    const double height = (double)rows + top_and_patch;
    if (height * height <= 2 * room)
        return HPL_MOST_PANELS;
    return (int64_t)((height - sqrt(height * height - 2 * room)) / nb - 0.5);
}

int64_t hpl_lead_reach(const hpl_lead_plan *plan, int64_t step)
{
    const int64_t panels = panels_in_ring(plan, plan->a->n - hpl_step_start(plan->steps, step));
    return step + hpl_clamp(panels - 1, plan->depth, plan->most);
}

hpl_lead_plan hpl_lead_plan_of(const hpl_matrix *a, hpl_steps steps, int depth, hpl_lu_split split)
{
    hpl_lead_plan plan = {.a = a,
                          .steps = steps,
                          .depth = depth,
                          .ring_panels = depth + 1 + split.lead.spare_panels,
                          .most = depth,
                          .least_tasks = split.bulk_tasks[HPL_DEVICE_SLAB]};
    if (split.lead.group_blocks == 0 || depth == 0)
        return plan;
    place_edges(&plan, split.lead);
    /* The lead is longest where the ring first holds all the panels that are left. */
    const int64_t limit = hpl_min(hpl_ceil_div(a->n, a->cols.nb), HPL_MOST_PANELS - 1);
    while (plan.most < limit && panels_in_ring(&plan, plan.most * a->cols.nb) > plan.most)
        plan.most++;
    return plan;
}

/* Whether a task starts at that group. Once one does, it does in all later steps. */
static bool has_own_task(const hpl_lead_plan *plan, int group, int64_t step)
{
    const int earlier = group - plan->least_tasks + 1;
    return earlier <= 0 ||
           plan->edges[earlier] <= hpl_matrix_blocks_before(plan->a, step + 1 + plan->depth) ||
           hpl_matrix_global_block(plan->a, plan->edges[group]) <= hpl_lead_reach(plan, step);
}

int64_t hpl_lead_task_end(const hpl_lead_plan *plan, int group, int64_t step)
{
    if (!has_own_task(plan, group, step))
        return plan->edges[group];
    const bool is_last = group + 1 == plan->groups || !has_own_task(plan, group + 1, step);
    return plan->edges[is_last ? plan->groups : group + 1];
}
