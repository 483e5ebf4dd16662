/* SPDX-License-Identifier: BSD-3-Clause */
/* The rates of the solver's parts, each alone, on the benchmark's random numbers. All are local,
 * run once unmeasured and then for at least `seconds`, and return 0 if they could not allocate. */
#pragma once

#include "lu/lu.h"

/* Flop/s of the trailing update's multiplication, m x n x k. The time is that of whole updates, so
 * it includes swapping and solving k rows, whose operations are counted too. */
double hpl_measure_gemm(hpl_engine engine, int64_t m, int64_t n, int64_t k, double seconds);

/* Flop/s of factoring an m x width strip, m >= width, with the variants that `params` names. */
double hpl_measure_panel(hpl_engine engine, const hpl_lu_params *params, int64_t m, int64_t width,
                         int threads, double seconds);

/* Bytes per second from pinned memory to the device, or back. */
double hpl_measure_link(hpl_device *device, bool upload, double seconds);
