/* SPDX-License-Identifier: BSD-3-Clause */
/* What each rank of the job runs on: its cores, threads, device and memory. */
#pragma once

#include "lu/lu.h"
#include "machine/placement.h"

typedef enum { HPL_DEVICE_AUTO, HPL_DEVICE_CPU, HPL_DEVICE_CUDA } hpl_device_choice;

/* Ranks may differ in all but plan_only. */
typedef struct {
    hpl_device_choice device;
    hpl_bind_choice bind;
    int threads; /* 0: OMP_NUM_THREADS or the like if it is positive, else one for each core */
    const char *kernel; /* for hpl_kernels_select() */
    bool plan_only;     /* decide and describe, but start no thread and open no device */
} hpl_job_options;

#define HPL_JOB_DEFAULTS                                                                           \
    {                                                                                              \
        .kernel = "auto"                                                                           \
    }

/* Plain data, the same size on every rank. */
typedef struct {
    char host[64];
    char cpus[128];   /* as 0-7,16-23 */
    char numa[32];    /* likewise */
    char device[128]; /* starts with the back end's name: cpu or cuda */
    int threads;
    char binding[128];  /* how the mask came about, such as that it was widened */
    char fallback[256]; /* why `auto` took the CPU; "" otherwise */
} hpl_rank_info;

typedef struct {
    MPI_Comm comm;
    int rank, size;
    hpl_engine engine;    /* zeroed if plan_only */
    bool on_host;         /* this rank's device is, or would be, the CPU */
    bool all_on_host;     /* and so is every rank's */
    hpl_offload offload;  /* zeroed if so */
    hpl_rank_info *ranks; /* all of them, on rank 0 only */
    struct hpl_job_node *node;
} hpl_job;

/* Collective, after MPI_Init_thread(), with one status for all. Destroy accepts a zeroed job. */
int hpl_job_create(hpl_job *job, MPI_Comm comm, const hpl_job_options *options);
void hpl_job_destroy(hpl_job *job);

/* Collective over the job, with one status for all. Checks, without allocating, that the test fits
 * on a p x q grid of the first ranks: each node's ranks together in its free memory and cgroup
 * limit, and each GPU's ranks together in its free memory. If not, it fails with HPL_NO_RESOURCE,
 * hpl_error() says what is short and where, and *largest_n is the largest N that would fit. */
int hpl_job_check_memory(const hpl_job *job, const hpl_lu_params *params, int p, int q,
                         bool column_major, int64_t *largest_n);

/* Local. How many ranks suit this node: one for each usable GPU, else one for each socket. */
int hpl_job_natural_ranks(hpl_device_choice device);

/* Collective. A barrier that sleeps, so that a surplus rank leaves its cores alone. */
void hpl_job_rest(const hpl_job *job);
