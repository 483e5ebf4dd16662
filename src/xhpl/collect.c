/* SPDX-License-Identifier: BSD-3-Clause */
#include "xhpl/collect.h"

#include <stdlib.h>

enum { TAG = 1 };

static int pace_bytes(const hpl_outcome *outcome)
{
    return outcome->paces ? outcome->test.p * outcome->test.q * (int)sizeof(hpl_pace) : 0;
}

static int send(const hpl_job *job, const hpl_outcome *outcome)
{
    int err;
    MPI_Send(outcome, sizeof *outcome, MPI_BYTE, 0, TAG, job->comm);
    MPI_Send(outcome->paces, pace_bytes(outcome), MPI_BYTE, 0, TAG, job->comm);
    MPI_Recv(&err, 1, MPI_INT, 0, TAG, job->comm, MPI_STATUS_IGNORE);
    return err ? hpl_fail(err, "the results could not be written") : HPL_OK;
}

/* It takes the outcome even if the report has failed, with status `err`, so that no node hangs. */
static int receive(hpl_report *report, const hpl_job *job, int rank, int err)
{
    hpl_outcome outcome;
    MPI_Recv(&outcome, sizeof outcome, MPI_BYTE, rank, TAG, job->comm, MPI_STATUS_IGNORE);
    const int bytes = pace_bytes(&outcome);
    outcome.node = job->ranks[rank].node;
    if (bytes > 0 && !(outcome.paces = malloc((size_t)bytes)))
        hpl_fatal("out of memory for the ranks' rates");
    MPI_Recv(outcome.paces, bytes, MPI_BYTE, rank, TAG, job->comm, MPI_STATUS_IGNORE);
    if (!err)
        err = hpl_report_test(report, &outcome);
    free(outcome.paces);
    return err;
}

/* The first rank of the node after the one that `first` is the first rank of; or the job's size. */
static int next_node(const hpl_job *job, int first)
{
    int rank = first;
    while (rank < job->size && job->ranks[rank].node <= job->ranks[first].node)
        rank++;
    return rank;
}

int xhpl_collect(hpl_report *report, const hpl_plan *plan, const hpl_job *job,
                 const hpl_outcome *outcome)
{
    if (job->rank != 0)
        return send(job, outcome);
    int err = hpl_report_test(report, outcome);
    if (!plan->regime.each_node)
        return err;
    for (int rank = next_node(job, 0); rank < job->size; rank = next_node(job, rank))
        err = receive(report, job, rank, err);
    for (int rank = next_node(job, 0); rank < job->size; rank = next_node(job, rank))
        MPI_Send(&err, 1, MPI_INT, rank, TAG, job->comm);
    return err;
}
