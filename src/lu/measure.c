/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/measure.h"

#include "base/clock.h"
#include "lu/strip.h"
#include "lu/trial.h"

#include <math.h>

enum { LINK_DOUBLES = 1 << 23 };

double hpl_measure_gemm(hpl_engine engine, int64_t m, int64_t n, int64_t k, double seconds)
{
    hpl_trial trial;
    double rate = 0;
    if (hpl_trial_create(&trial, engine.device, m, n, k) == 0) {
        const double start = hpl_now();
        hpl_trial_run(&trial, 1);
        const double once_s = fmax(hpl_now() - start, 1e-5);
        rate = hpl_trial_run(&trial, 1 + (int64_t)(seconds / once_s));
    }
    hpl_trial_destroy(&trial);
    return rate;
}

double hpl_measure_panel(hpl_engine engine, const hpl_lu_params *params, int64_t m, int64_t width,
                         int threads, double seconds)
{
    hpl_device *device = engine.device;
    hpl_pool pool = {.device = device, .on_host = device->on_host};
    const int64_t ld = hpl_padded(m);
    const hpl_staged a =
        hpl_staged_shaped(hpl_pool_staged(&pool, ld * width), m, width, ld, HPL_BY_COLS);
    const hpl_axis whole = {m, 1, 0};
    const hpl_strip strip = {.a = a.host,
                             .rows = whole,
                             .threads = threads,
                             .pivots = hpl_pool_array(&pool, width, sizeof(int64_t))};
    hpl_strip_solver solver;
    hpl_strip_solver_create(&solver, &pool, params, engine, width);

    double spent_s = 0;
    int64_t runs = -1;
    for (; !pool.status && spent_s <= seconds; runs++) {
        hpl_generate(device, HPL_QUEUE_URGENT, (hpl_origin){m, whole, whole, 0, 0},
                     hpl_view_transposed(a.device));
        hpl_download(device, HPL_QUEUE_URGENT, a);
        hpl_device_drain(device);
        const double start = hpl_now();
        hpl_strip_factor(&solver, &strip);
        spent_s += runs < 0 ? 0 : hpl_now() - start;
    }
    hpl_pool_destroy(&pool);
    const double w = (double)width;
    return runs > 0 ? (double)runs * ((double)m - w / 3) * w * w / spent_s : 0;
}

double hpl_measure_link(hpl_device *device, bool upload, double seconds)
{
    hpl_pool pool = {.device = device};
    const hpl_staged data = hpl_pool_staged(&pool, LINK_DOUBLES);
    double spent_s = 0;
    int64_t runs = -1;
    for (; !pool.status && spent_s <= seconds; runs++) {
        const double start = hpl_now();
        if (upload)
            hpl_upload(device, HPL_QUEUE_UPLOAD, data);
        else
            hpl_download(device, HPL_QUEUE_DOWNLOAD, data);
        hpl_device_drain(device);
        spent_s += runs < 0 ? 0 : hpl_now() - start;
    }
    hpl_pool_destroy(&pool);
    return runs > 0 ? (double)runs * LINK_DOUBLES * sizeof(double) / spent_s : 0;
}
