/* SPDX-License-Identifier: BSD-3-Clause */
/* Ranks on like hardware must make the same timed choices, or they would round differently. */
#pragma once

#include "job/job.h"

/* Of this rank's CPU model, BLAS, GPU model and GPU libraries. */
uint64_t hpl_job_hardware_hash(const hpl_job *job);

/* Collective. The ranks with the same hash as this one. The caller frees it. */
MPI_Comm hpl_job_split_alike(const hpl_job *job);

/* Collective. Each value becomes the lower median of the ranks' own, so that a faulty node decides
 * nothing. A NaN abstains. */
void hpl_agree_on_medians(MPI_Comm comm, double *values, int count);

/* Collective. Of like ranks whose kernels were chosen by timing, all take what most have. */
void hpl_job_agree_on_kernels(hpl_job *job, bool timed);

/* Collective over `alike`. The same for their GPUs' choices. Returns whether this rank could. */
bool hpl_job_agree_on_gpu_choices(const hpl_job *job, MPI_Comm alike);
/* Local. Zeroed without a GPU. */
hpl_gpu_choices hpl_job_gpu_choices(const hpl_job *job);
