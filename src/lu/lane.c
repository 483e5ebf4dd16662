/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/lane.h"

#include "base/arith.h"
#include "base/clock.h"
#include "lu/state.h"

static bool looks_ahead(const hpl_lane *lane, const hpl_lu *lu)
{
    return lane->index < lu->depth;
}

static hpl_queue queue_of(const hpl_lane *lane, const hpl_lu *lu)
{
    return looks_ahead(lane, lu) ? HPL_QUEUE_URGENT : HPL_QUEUE_BULK;
}

/* The same on every rank of a process column, as the exchange needs. */
static void find_blocks(hpl_lane *lane, const hpl_lu *lu)
{
    if (looks_ahead(lane, lu)) {
        lane->first = hpl_matrix_blocks_before(&lu->a, lane->step + 1 + lane->index);
        lane->end = hpl_matrix_blocks_before(&lu->a, lane->step + 2 + lane->index);
        return;
    }
    const int64_t first = hpl_matrix_blocks_before(&lu->a, lane->step + 1 + lu->depth);
    const int64_t blocks = hpl_matrix_blocks(&lu->a) - first;
    const int64_t parts = lu->lane_count - lu->depth;
    const int64_t part = lane->index - lu->depth;
    lane->first = first + blocks * part / parts;
    lane->end = first + blocks * (part + 1) / parts;
}

/* Goes on to the first step, from this one, in which the lane has columns. */
static void enter_step(hpl_lane *lane, const hpl_lu *lu, int64_t step)
{
    for (lane->step = step; lane->step < lu->steps; lane->step++) {
        find_blocks(lane, lu);
        if (lane->first < lane->end)
            break;
    }
    lane->checked = lane->first;
    lane->state = HPL_LANE_WAITING;
}

void hpl_lane_create(hpl_lane *lane, hpl_lu *lu, int index)
{
    *lane = (hpl_lane){.index = index};
    const bool urgent = looks_ahead(lane, lu);
    const int64_t blocks =
        urgent ? 1 : hpl_ceil_div(hpl_matrix_blocks(&lu->a), lu->lane_count - lu->depth);
    const int64_t cols = hpl_min(blocks * lu->params.nb, lu->a.local_cols + 1);
    lane->scratch = hpl_pool_vector(&lu->pool, lu->width * hpl_padded(cols + HPL_SCRATCH_PAD));
    lane->event = hpl_pool_event(&lu->pool);
    if (lu->a.rows.procs > 1) {
        const hpl_exchange_path path = {lu->engine.device, lu->grid.col, HPL_LANE_TAGS + index,
                                        urgent ? HPL_QUEUE_URGENT : HPL_QUEUE_DOWNLOAD,
                                        urgent ? HPL_QUEUE_URGENT : HPL_QUEUE_UPLOAD};
        hpl_exchange_create(&lane->exchange, &lu->pool, path, lu->a.rows.procs, lu->width, cols);
    }
    if (hpl_pool_is_real(&lu->pool))
        enter_step(lane, lu, 0);
}

static hpl_view active_rows(const hpl_lane *lane, const hpl_lu *lu, const hpl_panel *panel)
{
    return hpl_view_last_rows(hpl_matrix_view(&lu->a, lane->first, lane->end),
                              hpl_matrix_rows_from(&lu->a, panel->first));
}

static void queue_update(hpl_lane *lane, hpl_lu *lu, const hpl_panel *panel, hpl_view source)
{
    const hpl_view active = active_rows(lane, lu, panel);
    const hpl_view l21 = hpl_panel_l21(panel);
    const hpl_update update = {
        .l11 = hpl_panel_l11(panel),
        .l21 = l21,
        .top = hpl_view_rows(active, 0, active.rows - l21.rows),
        .c = hpl_view_last_rows(active, l21.rows),
        .source = source,
        .to_u = panel->swap.to_u,
        .to_c = panel->swap.to_c,
        .scratch = hpl_view_shaped(lane->scratch, panel->width, active.cols,
                                   hpl_padded(active.cols + HPL_SCRATCH_PAD), HPL_BY_ROWS),
    };
    hpl_apply(lu->engine.device, queue_of(lane, lu), &update);
    hpl_event_record(lu->engine.device, queue_of(lane, lu), lane->event);
    lane->state = HPL_LANE_UPDATING;
}

static bool can_start(hpl_lane *lane, const hpl_lu *lu, hpl_panel *panel)
{
    if (panel->step != lane->step)
        return false;
    while (lane->checked < lane->end && lu->applied[lane->checked] == lane->step)
        lane->checked++;
    return lane->checked == lane->end && hpl_panel_ready(panel);
}

static void update_after_exchange(hpl_lane *lane, hpl_lu *lu, const hpl_panel *panel)
{
    hpl_device *device = lu->engine.device;
    hpl_record(lu->observer.recorder, (hpl_span){HPL_TRACK_NETWORK, 2 * lane->index + 1,
                                                 HPL_PHASE_EXCHANGE, lane->started, hpl_now()});
    if (lane->exchange.path.in != queue_of(lane, lu)) {
        hpl_event_record(device, lane->exchange.path.in, lane->event);
        hpl_queue_wait(device, queue_of(lane, lu), lane->event);
    }
    queue_update(lane, lu, panel, lane->exchange.parcel.device);
}

void hpl_lane_advance(hpl_lane *lane, hpl_lu *lu)
{
    hpl_panel *panel = hpl_lu_panel(lu, lane->step);
    if (lane->state == HPL_LANE_WAITING && can_start(lane, lu, panel)) {
        if (lu->a.rows.procs == 1) {
            queue_update(lane, lu, panel, active_rows(lane, lu, panel));
        } else {
            lane->started = hpl_now();
            hpl_exchange_start(&lane->exchange, &panel->swap, active_rows(lane, lu, panel));
            lane->state = HPL_LANE_EXCHANGING;
        }
    }
    if (lane->state == HPL_LANE_EXCHANGING && hpl_exchange_advance(&lane->exchange))
        update_after_exchange(lane, lu, panel);
}

void hpl_lane_collect(hpl_lane *lane, hpl_lu *lu)
{
    if (lane->state != HPL_LANE_UPDATING || !hpl_event_done(lu->engine.device, lane->event))
        return;
    for (int64_t block = lane->first; block < lane->end; block++)
        lu->applied[block] = lane->step + 1;
    enter_step(lane, lu, lane->step + 1);
}
