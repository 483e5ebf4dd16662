/* SPDX-License-Identifier: BSD-3-Clause */
#include "offload/pipeline.h"

#include "base/arith.h"

#include <math.h>

enum {
    NARROWEST_BAND = 8,
    WIDEST_BAND = 4096,
    /* Doubles: some milliseconds of a link, which outlasts the main thread's gaps between polls. */
    LARGEST_TILE = 1 << 24,
};

void hpl_pipeline_create(hpl_pipeline *pipeline, hpl_pool *pool, int64_t m, int64_t n, int64_t k,
                         double budget)
{
    const int64_t each = (int64_t)fmin(budget / 64 / sizeof(double), LARGEST_TILE);
    const int64_t width = hpl_clamp(each / 2 / k / 8 * 8, NARROWEST_BAND, WIDEST_BAND);
    *pipeline = (hpl_pipeline){.device = pool->device, .width = hpl_min(width, n)};
    const int64_t ld = hpl_padded(pipeline->width);
    pipeline->u_memory = hpl_pool_vector(pool, k * ld);
    pipeline->scratch = hpl_pool_vector(pool, k * hpl_padded(pipeline->width + HPL_SCRATCH_PAD));
    for (int i = 0; i < HPL_PIPELINE_TILES; i++) {
        pipeline->tiles[i].memory =
            hpl_pool_vector(pool, hpl_max(hpl_min(each, m * ld), hpl_max(k, 8) * ld));
        pipeline->tiles[i].event = hpl_pool_event(pool);
    }
}

bool hpl_pipeline_has_room(const hpl_pipeline *pipeline)
{
    return !pipeline->update && pipeline->issued - pipeline->retired < HPL_PIPELINE_TILES;
}

/* Takes the next tile, with `host` in it, and holds the queue that multiplies until that is there.
 */
static hpl_staged upload(hpl_pipeline *pipeline, hpl_view host)
{
    hpl_device *device = pipeline->device;
    hpl_pipeline_tile *tile = &pipeline->tiles[pipeline->issued % HPL_PIPELINE_TILES];
    const hpl_staged a = {
        hpl_view_shaped(tile->memory, host.rows, host.cols, hpl_padded(host.cols), HPL_BY_ROWS),
        host};
    hpl_upload(device, HPL_QUEUE_UPLOAD, a);
    hpl_queue_follow(device, HPL_QUEUE_STREAM, HPL_QUEUE_UPLOAD, tile->event);
    return a;
}

/* Brings that tile's result back. `finishes` and `flops` are counted once it is there. */
static void download(hpl_pipeline *pipeline, hpl_staged a, int64_t finishes, double flops)
{
    hpl_device *device = pipeline->device;
    hpl_pipeline_tile *tile = &pipeline->tiles[pipeline->issued++ % HPL_PIPELINE_TILES];
    hpl_queue_follow(device, HPL_QUEUE_DOWNLOAD, HPL_QUEUE_STREAM, tile->event);
    hpl_download(device, HPL_QUEUE_DOWNLOAD, a);
    hpl_event_record(device, HPL_QUEUE_DOWNLOAD, tile->event);
    tile->update = pipeline->update;
    tile->finishes = finishes;
    tile->flops = flops;
}

/* U crosses the link in a tile, like the rest. It is solved on the queue that multiplies, so the
 * last band's tiles are done with its place by then. */
void hpl_pipeline_take(hpl_pipeline *pipeline, hpl_host_update *update, int64_t j, int64_t n)
{
    const hpl_update *host = &update->host;
    const int64_t k = host->l11.rows;
    pipeline->update = update;
    pipeline->u = hpl_view_shaped(pipeline->u_memory, k, n, hpl_padded(n), HPL_BY_ROWS);
    pipeline->band = hpl_view_cols(host->c, j, n);
    pipeline->next_row = 0;

    const hpl_view u = upload(pipeline, hpl_view_block(host->source, 0, j, k, n)).device;
    const hpl_update solve = {
        .l11 = update->l11,
        .l21 = hpl_view_rows(update->l21, 0, 0),
        .top = u,
        .c = hpl_view_rows(u, 0, 0),
        .source = u,
        .to_u = update->to_u,
        .inverses = update->inverses,
        .scratch =
            hpl_view_shaped(pipeline->scratch, k, n, hpl_padded(n + HPL_SCRATCH_PAD), HPL_BY_ROWS),
    };
    hpl_apply(pipeline->device, HPL_QUEUE_STREAM, &solve);
    hpl_copy(pipeline->device, HPL_QUEUE_STREAM, u, pipeline->u);
    download(pipeline,
             (hpl_staged){hpl_view_rows(u, 0, host->top.rows), hpl_view_cols(host->top, j, n)}, 0,
             0);
}

/* A band without rows still gets a tile, which counts its columns off. */
static void issue_tile(hpl_pipeline *pipeline)
{
    const int64_t n = pipeline->band.cols;
    const int64_t i = pipeline->next_row;
    const int64_t room = pipeline->tiles[0].memory.cols / hpl_padded(n) / 8 * 8;
    const int64_t m = hpl_min(room, pipeline->band.rows - i);
    const hpl_staged c = upload(pipeline, hpl_view_rows(pipeline->band, i, m));
    hpl_gemm(pipeline->device, HPL_QUEUE_STREAM, hpl_view_rows(pipeline->update->l21, i, m),
             pipeline->u, c.device);

    pipeline->next_row += m;
    const bool last = pipeline->next_row == pipeline->band.rows;
    download(pipeline, c, last ? n : 0, 2 * (double)m * (double)n * (double)pipeline->u.rows);
    if (last)
        pipeline->update = NULL;
}

double hpl_pipeline_advance(hpl_pipeline *pipeline)
{
    double flops = 0;
    for (; pipeline->retired < pipeline->issued; pipeline->retired++) {
        const hpl_pipeline_tile *tile = &pipeline->tiles[pipeline->retired % HPL_PIPELINE_TILES];
        if (!hpl_event_done(pipeline->device, tile->event))
            break;
        tile->update->unfinished -= tile->finishes;
        flops += tile->flops;
    }
    while (pipeline->update && pipeline->issued - pipeline->retired < HPL_PIPELINE_TILES)
        issue_tile(pipeline);
    return flops;
}
