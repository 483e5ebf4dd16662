/* SPDX-License-Identifier: BSD-3-Clause */
/* Whether a test fits. Each rank knows the others of its node, so it adds up their needs itself. */
#include "job/node.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MIB 0x1p20

/* Up to this order a test is over sooner than free memory is measured, so the last figures do. */
enum { SMALL_N = 1024 };

/* What the solver's footprint leaves out: page tables; the buffers of MPI, the BLAS and the check;
 * and the address space that the BLAS and malloc() reserve for each thread but hardly touch. */
static const double page_table_share = 1.0 / 256;
static const double reserve_per_rank = 32 * MIB;
static const double address_space_per_thread = 192 * MIB;

typedef struct {
    const hpl_job *job;
    const hpl_lu_params *params;
    int p, q;
    bool column_major;
} trial;

static hpl_budget less(hpl_budget budget, double share, double reserve)
{
    budget.bytes = fmax(0, budget.bytes * (1 - share) - reserve);
    return budget;
}

void hpl_job_measure_memory(const hpl_job *job)
{
    hpl_job_node *node = job->node;
    const hpl_seat *seat = hpl_node_seat(node);
    hpl_device *device = job->engine.device;
    MPI_Barrier(node->comm); /* until the neighbours have freed their last test */
    node->node_memory = less(hpl_budget_node(""), page_table_share, node->count * reserve_per_rank);
    node->process_memory =
        less(hpl_budget_process(""), 0, seat->threads * address_space_per_thread);
    node->gpu_memory = (hpl_budget){INFINITY, "the GPU's free memory"};
    if (!job->on_host)
        node->gpu_memory.bytes =
            (double)(device ? device->ops->free_memory(device) : node->gpus[seat->gpu].memory);
}

/* Of the node's i-th rank, with all that the host holds under `host`. */
static hpl_footprint footprint_of(const trial *t, int i, int64_t n)
{
    const hpl_job_node *node = t->job->node;
    if (node->ranks[i] >= (int64_t)t->p * t->q)
        return (hpl_footprint){0, 0};
    hpl_lu_params params = *t->params;
    params.n = n;
    const bool on_host = node->seats[i].gpu < 0;
    const hpl_place place = hpl_grid_place(t->p, t->q, t->column_major, node->ranks[i]);
    const hpl_footprint footprint = hpl_lu_footprint(&params, place, on_host);
    return on_host ? (hpl_footprint){footprint.host + footprint.device, 0} : footprint;
}

static int compare(double needed, hpl_budget budget, const char *who)
{
    if (needed <= budget.bytes)
        return HPL_OK;
    const bool large = budget.bytes >= 1024 * MIB;
    const double unit = large ? 1024 * MIB : MIB;
    const char *unit_name = large ? "GiB" : "MiB";
    return hpl_fail(HPL_NO_RESOURCE, "%s %.2f %s, but %s leaves %.2f %s", who, needed / unit,
                    unit_name, budget.limit, budget.bytes / unit, unit_name);
}

/* Local. */
static int check(const trial *t, int64_t n)
{
    const hpl_job_node *node = t->job->node;
    const char *own_gpu = hpl_placement_gpu(hpl_node_seat(node), hpl_node_request(node));
    double own = 0, host = 0, gpu = 0;
    for (int i = 0; i < node->count; i++) {
        const hpl_footprint footprint = footprint_of(t, i, n);
        host += footprint.host;
        if (i == node->index)
            own = footprint.host;
        if (strcmp(own_gpu, hpl_placement_gpu(&node->seats[i], &node->requests[i])) == 0)
            gpu += footprint.device;
    }
    int status = compare(gpu, node->gpu_memory, "the ranks on its GPU need");
    if (!status)
        status = compare(host, node->node_memory, "the ranks on its node need");
    if (!status)
        status = compare(own, node->process_memory, "it needs");
    return status;
}

/* Local. The test's own N if that fits; 0 if none does. */
static int64_t largest_fit(const trial *t)
{
    int64_t fits = 0;
    for (int64_t too_large = t->params->n + 1; too_large - fits > 1;) {
        const int64_t n = fits + (too_large - fits) / 2;
        if (check(t, n) == HPL_OK)
            fits = n;
        else
            too_large = n;
    }
    return fits;
}

int hpl_job_check_memory(const hpl_job *job, const hpl_lu_params *params, int p, int q,
                         bool column_major, int64_t *largest_n)
{
    const trial t = {job, params, p, q, column_major};
    if (params->n > SMALL_N)
        hpl_job_measure_memory(job);
    *largest_n = params->n;
    if (hpl_agree(job->comm, check(&t, params->n)) == HPL_OK)
        return HPL_OK;

    char message[HPL_MESSAGE_MAX];
    snprintf(message, sizeof message, "%s", hpl_error());
    *largest_n = largest_fit(&t);
    MPI_Allreduce(MPI_IN_PLACE, largest_n, 1, MPI_INT64_T, MPI_MIN, job->comm);
    return hpl_fail(HPL_NO_RESOURCE, "%s", message);
}
