/* SPDX-License-Identifier: BSD-3-Clause */
#include "tuning/tuning.h"

#include "base/arith.h"
#include "tuning/measure.h"
#include "tuning/panel_threads.h"
#include "tuning/split.h"

#include <math.h>

enum {
    STRIP_WIDTHS = 4, /* each half of the one before */
    WIDEST_STRIP = 128,
    MOST_COPY_CHUNKS = 8,
    SMALL_PROBLEM = 4096, /* not worth a measurement */
};

/* Guesses, for what is not measured: the launches for a strip, and for each chunk of its copies. */
static const double STRIP_LAUNCHES_S = 200e-6, CHUNK_LAUNCHES_S = 30e-6;

typedef struct {
    hpl_lu_params params;
    hpl_place place;
    hpl_engine engine;
    double share; /* of the columns */
    hpl_lu_split split;
    double panel_flops[STRIP_WIDTHS]; /* per second; measured only where the width depends on it */
} problem;

static double rows_left(const problem *p, int64_t first)
{
    return (double)(p->params.n - first) / p->place.p;
}

static double cols_left(const problem *p, int64_t first)
{
    return (double)(p->params.n - first) * p->share;
}

/* For the panel that starts at global column `first`. */
static int panel_threads(const problem *p, int64_t first)
{
    const bool on_host = p->engine.device->on_host;
    return hpl_tune_panel_threads((hpl_panel_setting){
        .threads = hpl_team_size(p->engine.team),
        .cache_bytes = p->engine.cache_bytes,
        .reach_bytes = p->engine.reach_bytes,
        .on_host = on_host,
        .p = p->place.p,
        .q = p->place.q,
        .depth = p->params.depth,
        .rows = rows_left(p, first),
        .cols = cols_left(p, first),
        .width = on_host ? (double)p->params.nb : WIDEST_STRIP,
        .first = first == 0,
    });
}

static double strip_copy_s(const problem *p, double m, double width)
{
    return sizeof(double) * m * width / p->engine.device->rates.link_bytes;
}

/* With c chunks, a strip's copies up and down take (1 + 1/c) times as long as one of them. But each
 * chunk has launches to pay for, and its kernel must get onto the device. */
static int copy_chunks(const problem *p, double m, double width)
{
    const hpl_device *device = p->engine.device;
    if (device->on_host || p->split.host_blocks > 0 || device->rates.link_bytes == 0)
        return 1;
    const double best =
        sqrt(strip_copy_s(p, m, width) / (CHUNK_LAUNCHES_S + device->rates.latency_s));
    return (int)fmax(1, fmin(round(best), MOST_COPY_CHUNKS));
}

/* From the end of one panel to the end of the next, with the widest strips halved so often. */
static double panel_path_s(const problem *p, double m, int halvings)
{
    const double width = WIDEST_STRIP >> halvings;
    const hpl_device_rates rates = p->engine.device->rates;
    const double nb = (double)p->params.nb;
    const double chunks = copy_chunks(p, m, width);
    const double strip_s = (1 + 1 / chunks) * strip_copy_s(p, m, width) +
                           m * width * width / p->panel_flops[halvings] + rates.latency_s +
                           STRIP_LAUNCHES_S;
    return 3 * m * nb * nb / rates.gemm_flops + strip_s * nb / width;
}

/* Wide strips cost the device least: take the widest that hides behind the update, with a margin.
 * Toward the end none does, and the quickest is best. */
static int64_t strip_width(const problem *p, int64_t first)
{
    const hpl_device *device = p->engine.device;
    if (p->params.strip > 0)
        return p->params.strip;
    if (device->on_host || hpl_offload_cpu_leads(&p->params.offload))
        return p->params.nb;
    if (p->panel_flops[STRIP_WIDTHS - 1] == 0)
        return WIDEST_STRIP / 2;

    const double m = rows_left(p, first);
    const double update_s =
        2 * m * cols_left(p, first) * (double)p->params.nb / device->rates.gemm_flops;
    const double shadow_s = first > 0 && p->params.depth > 0 ? 0.75 * update_s : 0;
    int halvings = 0;
    for (; halvings < STRIP_WIDTHS - 1; halvings++) {
        const double path_s = panel_path_s(p, m, halvings);
        if (path_s <= shadow_s || path_s <= panel_path_s(p, m, halvings + 1))
            break;
    }
    return WIDEST_STRIP >> halvings;
}

/* A narrow strip has less arithmetic for each byte and pivot, so each width has its own rate. */
static void measure_strips(problem *p)
{
    const int64_t m = hpl_max(p->params.n / p->place.p / 2, WIDEST_STRIP);
    const int threads = panel_threads(p, p->params.n / 2);
    for (int i = 0; i < STRIP_WIDTHS && (i == 0 || p->panel_flops[i - 1] > 0); i++)
        p->panel_flops[i] =
            hpl_measure_panel(p->engine, &p->params, m, WIDEST_STRIP >> i, threads, 0.005);
}

hpl_lu_tuning hpl_tune(const hpl_lu_params *params, hpl_place place, hpl_engine engine)
{
    problem p = {.params = *params, .place = place, .engine = engine};
    p.share = hpl_columns_share(hpl_lu_shape(params, place).cols);
    p.split = hpl_tune_split(params, place);
    if (!engine.device->on_host && params->strip == 0 && params->n > SMALL_PROBLEM)
        measure_strips(&p);
    hpl_lu_tuning tuning = {.split = p.split};
    for (int point = 0; point <= HPL_TUNING_POINTS; point++) {
        const int64_t first = params->n * point / HPL_TUNING_POINTS;
        const int64_t strip = strip_width(&p, first);
        tuning.panels[point] =
            (hpl_panel_tuning){(int)strip, panel_threads(&p, first),
                               copy_chunks(&p, rows_left(&p, first), (double)strip)};
    }
    return tuning;
}
