/* SPDX-License-Identifier: BSD-3-Clause */
/* --doctor: every rank's findings, on stdout. */
#pragma once

#include "job/job.h"

/* Collective over the job. Findings are no failure. */
int xhpl_doctor(const hpl_job *job);
