/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/stream.h"

#include "base/arith.h"

#include <math.h>

enum {
    NARROWEST_BAND = 8,
    WIDEST_BAND = 4096,
    /* Doubles: some milliseconds of a link, which outlasts the main thread's gaps between polls. */
    LARGEST_TILE = 1 << 24,
};

void hpl_stream_create(hpl_stream *stream, hpl_pool *pool, int64_t m, int64_t n, int64_t k,
                       double budget)
{
    const int64_t each = (int64_t)fmin(budget / 64 / sizeof(double), LARGEST_TILE);
    const int64_t width = hpl_clamp(each / 2 / k / 8 * 8, NARROWEST_BAND, WIDEST_BAND);
    *stream = (hpl_stream){.device = pool->device, .width = hpl_min(width, n)};
    const int64_t ld = hpl_padded(stream->width);
    stream->u_memory = hpl_pool_vector(pool, k * ld);
    stream->scratch = hpl_pool_vector(pool, k * hpl_padded(stream->width + HPL_SCRATCH_PAD));
    for (int i = 0; i < HPL_STREAM_TILES; i++) {
        stream->tiles[i].memory = hpl_pool_vector(pool, hpl_max(hpl_min(each, m * ld), 8 * ld));
        stream->tiles[i].event = hpl_pool_event(pool);
    }
}

bool hpl_stream_has_room(const hpl_stream *stream)
{
    return !stream->update && stream->issued - stream->retired < HPL_STREAM_TILES;
}

/* All of this is on the queue that multiplies, so the last band's tiles are done with U by then. */
void hpl_stream_take(hpl_stream *stream, hpl_host_update *update, int64_t j, int64_t n)
{
    const hpl_update *host = &update->host;
    const int64_t k = host->l11.rows;
    const hpl_view u = hpl_view_shaped(stream->u_memory, k, n, hpl_padded(n), HPL_BY_ROWS);
    const hpl_update solve = {
        .l11 = update->l11,
        .l21 = hpl_view_rows(update->l21, 0, 0),
        .top = u,
        .c = hpl_view_rows(u, 0, 0),
        .source = u,
        .to_u = update->to_u,
        .scratch =
            hpl_view_shaped(stream->scratch, k, n, hpl_padded(n + HPL_SCRATCH_PAD), HPL_BY_ROWS),
    };
    hpl_copy(stream->device, HPL_QUEUE_STREAM, hpl_view_block(host->source, 0, j, k, n), u);
    hpl_apply(stream->device, HPL_QUEUE_STREAM, &solve);
    hpl_copy(stream->device, HPL_QUEUE_STREAM, hpl_view_rows(u, 0, host->top.rows),
             hpl_view_cols(host->top, j, n));

    stream->update = update;
    stream->u = u;
    stream->band = hpl_view_cols(host->c, j, n);
    stream->next_row = 0;
}

/* A band without rows still gets a tile, whose event tells when U is back. */
static void issue_tile(hpl_stream *stream)
{
    hpl_device *device = stream->device;
    hpl_stream_tile *tile = &stream->tiles[stream->issued++ % HPL_STREAM_TILES];
    const int64_t n = stream->band.cols;
    const int64_t ld = hpl_padded(n);
    const int64_t i = stream->next_row;
    const int64_t m = hpl_min(tile->memory.cols / ld / 8 * 8, stream->band.rows - i);
    const hpl_staged c = {hpl_view_shaped(tile->memory, m, n, ld, HPL_BY_ROWS),
                          hpl_view_rows(stream->band, i, m)};

    hpl_upload(device, HPL_QUEUE_UPLOAD, c);
    hpl_event_record(device, HPL_QUEUE_UPLOAD, tile->event);
    hpl_queue_wait(device, HPL_QUEUE_STREAM, tile->event);
    hpl_gemm(device, HPL_QUEUE_STREAM, hpl_view_rows(stream->update->l21, i, m), stream->u,
             c.device);
    hpl_event_record(device, HPL_QUEUE_STREAM, tile->event);
    hpl_queue_wait(device, HPL_QUEUE_DOWNLOAD, tile->event);
    hpl_download(device, HPL_QUEUE_DOWNLOAD, c);
    hpl_event_record(device, HPL_QUEUE_DOWNLOAD, tile->event);

    stream->next_row += m;
    const bool last = stream->next_row == stream->band.rows;
    tile->update = stream->update;
    tile->finishes = last ? n : 0;
    tile->flops = 2 * (double)m * (double)n * (double)stream->u.rows;
    if (last)
        stream->update = NULL;
}

double hpl_stream_advance(hpl_stream *stream)
{
    double flops = 0;
    for (; stream->retired < stream->issued; stream->retired++) {
        const hpl_stream_tile *tile = &stream->tiles[stream->retired % HPL_STREAM_TILES];
        if (!hpl_event_done(stream->device, tile->event))
            break;
        tile->update->unfinished -= tile->finishes;
        flops += tile->flops;
    }
    while (stream->update && stream->issued - stream->retired < HPL_STREAM_TILES)
        issue_tile(stream);
    return flops;
}
