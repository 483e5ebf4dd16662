/* SPDX-License-Identifier: BSD-3-Clause */
/* A solve's memory, and its clock. */
#include "lu/state.h"

#include "base/arith.h"
#include "base/clock.h"
#include "base/error.h"

#include <stdlib.h>

/* Takes all that a solve needs from the pool, which may only be counting. */
static void allocate(hpl_lu *lu)
{
    const hpl_lu_params *params = &lu->params;
    hpl_pool *pool = &lu->pool;
    lu->steps = hpl_ceil_div(params->n, params->nb);
    lu->width = hpl_min(params->nb, params->n);
    lu->depth = (int)hpl_clamp(lu->steps - 1, 0, hpl_min(params->depth, HPL_DEEPEST));
    lu->lane_count = lu->depth + hpl_tune_bulk_lanes(lu->grid.place);

    hpl_matrix_create(&lu->a, pool, params->n, params->nb, lu->grid.place);
    lu->mark = hpl_pool_event(pool);
    lu->applied = hpl_pool_array(pool, hpl_matrix_blocks(&lu->a), sizeof(int64_t));
    for (int i = 0; i <= lu->depth; i++)
        hpl_panel_create(&lu->panels[i], pool, &lu->a, lu->grid.row,
                         (hpl_bcast_variant)params->bcast, i);
    for (int i = 0; i < lu->lane_count; i++)
        hpl_lane_create(&lu->lanes[i], lu, i);

    const hpl_exchange_path path = {lu->engine.device, lu->grid.col, HPL_STRIP_TAG,
                                    HPL_QUEUE_URGENT, HPL_QUEUE_URGENT};
    hpl_strip_solver_create(&lu->strips, pool, params, lu->engine, lu->width);
    lu->strips.comm = lu->grid.col;
    lu->strips.poll = (hpl_poll){hpl_lu_progress, lu};
    hpl_swap_create(&lu->strip_swap, pool, lu->a.rows, lu->width);
    hpl_exchange_create(&lu->strip_exchange, pool, path, lu->a.rows.procs, lu->width, lu->width);

    lu->y = hpl_pool_staged(pool, lu->a.local_rows);
    lu->x = hpl_pool_staged(pool, lu->a.local_cols);
}

hpl_footprint hpl_lu_footprint(const hpl_lu_params *params, hpl_place place, bool on_host)
{
    hpl_lu lu = {.params = *params,
                 .grid = {.place = place, .row = MPI_COMM_NULL, .col = MPI_COMM_NULL},
                 .pool = {.on_host = on_host}};
    allocate(&lu);
    return (hpl_footprint){lu.pool.host_bytes, lu.pool.device_bytes};
}

int hpl_lu_create(hpl_lu **lu_out, const hpl_lu_params *params, const hpl_grid *grid,
                  hpl_engine engine)
{
    hpl_lu *lu = calloc(1, sizeof *lu);
    if (!lu)
        hpl_fatal("no memory for the solver");
    lu->params = *params;
    lu->grid = *grid;
    lu->engine = engine;
    lu->pool = (hpl_pool){.device = engine.device, .on_host = engine.device->on_host};
    lu->tuning = hpl_tune(params, grid->place, engine);
    allocate(lu);

    const int err = hpl_agree(grid->all, lu->pool.status);
    if (err) {
        hpl_lu_destroy(lu);
        return err;
    }
    hpl_matrix_generate(&lu->a, engine.device);
    hpl_device_drain(engine.device);
    *lu_out = lu;
    return HPL_OK;
}

void hpl_lu_destroy(hpl_lu *lu)
{
    if (!lu)
        return;
    hpl_pool_destroy(&lu->pool);
    for (int i = 0; i <= lu->depth; i++)
        hpl_panel_destroy(&lu->panels[i]);
    free(lu);
}

int hpl_lu_solve(hpl_lu *lu, hpl_lu_observer observer, hpl_lu_result *result)
{
    hpl_device *device = lu->engine.device;
    lu->observer = observer;
    lu->strips.recorder = device->recorder = observer.recorder;

    MPI_Barrier(lu->grid.all);
    result->start = hpl_now();
    hpl_lu_factor(lu);
    hpl_lu_back_solve(lu);
    result->seconds = hpl_now() - result->start;

    hpl_device_drain(device);
    device->recorder = NULL;
    MPI_Allreduce(MPI_IN_PLACE, &result->seconds, 1, MPI_DOUBLE, MPI_MAX, lu->grid.all);
    result->x = hpl_view_at(lu->x.host, 0, 0);
    return hpl_agree(lu->grid.all, lu->strips.singular
                                       ? hpl_fail(HPL_NO_RESOURCE, "a pivot was exactly zero")
                                       : HPL_OK);
}
