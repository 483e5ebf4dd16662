/* SPDX-License-Identifier: BSD-3-Clause */
/* xhpl's command line. */
#pragma once

#include "input/options.h"
#include "input/plan.h"
#include "job/job.h"

typedef struct {
    /* Each rank follows its own, so that unlike nodes can share a job. */
    hpl_device_choice device;
    hpl_bind_choice bind;
    int threads;
    int kernel;

    /* Only rank 0's count. */
    const char *file, *json, *trace;
    hpl_overrides overrides;
    bool dry_run, print_ranks, profile;
} xhpl_settings;

extern const hpl_program xhpl_program;

hpl_job_options xhpl_job_options(const xhpl_settings *settings);
