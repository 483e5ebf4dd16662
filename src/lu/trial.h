/* SPDX-License-Identifier: BSD-3-Clause */
/* One trailing update by itself, on random operands: what is measured as the DGEMM rate. */
#pragma once

#include "device/pool.h"

typedef struct {
    hpl_pool pool;
    hpl_update update;
} hpl_trial;

/* C is m x n and the panel k wide. Destroy it even after a failure. */
int hpl_trial_create(hpl_trial *trial, hpl_device *device, int64_t m, int64_t n, int64_t k);
void hpl_trial_destroy(hpl_trial *trial);

/* Runs the update `times` times, and returns its rate in flop/s. */
double hpl_trial_run(hpl_trial *trial, int64_t times);

/* Runs it once on a fresh C, and compares whole rows of the result, spread over its height, with
 * plain loops on the host. Sets the largest error, relative to what rounding allows: above 1 is
 * wrong. */
int hpl_trial_verify(hpl_trial *trial, double *error);
