/* SPDX-License-Identifier: BSD-3-Clause */
/* Sweeps the plan as often as its regime asks. */
#pragma once

#include "xhpl/sweep.h"

/* Takes and returns what xhpl_sweep() does. */
int xhpl_run_rounds(const hpl_plan *plan, const hpl_job *job, xhpl_instruments instruments,
                    hpl_report *report);
