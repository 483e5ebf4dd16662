/* SPDX-License-Identifier: BSD-3-Clause */
/* The out-of-core pipeline: it updates columns in host memory by passing them through a GPU, in
 * tiles. One tile is uploaded while another is multiplied and a third is downloaded. */
#pragma once

#include "device/pool.h"

/* An update whose c and top are pinned memory, and whose displaced rows are already in place. */
typedef struct {
    hpl_update host; /* as the CPU would run it; U's rows are the first k of its source */
    hpl_view l11, inverses, l21, to_u; /* the GPU's copies */
    int64_t unfinished;                /* columns */
} hpl_host_update;

enum { HPL_PIPELINE_TILES = 4 };

typedef struct {
    hpl_view memory;
    hpl_event *event;
    hpl_host_update *update;
    int64_t finishes; /* columns, if it is the last tile of its band */
    double flops;
} hpl_pipeline_tile;

typedef struct {
    hpl_device *device;
    int64_t width; /* of the widest band */
    hpl_view u_memory, scratch;
    hpl_pipeline_tile tiles[HPL_PIPELINE_TILES];
    int64_t issued, retired;

    hpl_host_update *update; /* whose band is being issued; NULL if none */
    hpl_view u, band;
    int64_t next_row;
} hpl_pipeline;

/* For updates of at most m x n x k. Takes about a twelfth of `budget` bytes, or less. */
void hpl_pipeline_create(hpl_pipeline *pipeline, hpl_pool *pool, int64_t m, int64_t n, int64_t k,
                         double budget);

bool hpl_pipeline_has_room(const hpl_pipeline *pipeline);
/* Takes on columns j to j + n - 1, n <= pipeline->width. The update's operands must be ready, and
 * it is borrowed until they have been counted off its `unfinished`. */
void hpl_pipeline_take(hpl_pipeline *pipeline, hpl_host_update *update, int64_t j, int64_t n);
/* Never blocks. Returns the flops of the tiles that have finished since the last call. */
double hpl_pipeline_advance(hpl_pipeline *pipeline);

static inline bool hpl_pipeline_busy(const hpl_pipeline *pipeline)
{
    return pipeline->update || pipeline->retired < pipeline->issued;
}
