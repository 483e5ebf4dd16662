/* SPDX-License-Identifier: BSD-3-Clause */
#include "program/roll_call.h"

#include "base/clock.h"
#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CALL_TAG, ANSWER_TAG };

static const double nap_s = 0.01;

typedef char host_name[64];

struct hpl_roll {
    MPI_Comm comm;
    int rank, size;
    host_name *hosts; /* known beforehand, since the one that matters may not answer */
    hpl_answer *answers;
};

hpl_roll *hpl_roll_create(void)
{
    hpl_roll roll;
    MPI_Comm_dup(MPI_COMM_WORLD, &roll.comm);
    MPI_Comm_rank(roll.comm, &roll.rank);
    MPI_Comm_size(roll.comm, &roll.size);
    roll.hosts = calloc((size_t)roll.size, sizeof *roll.hosts);
    roll.answers = calloc((size_t)roll.size, sizeof *roll.answers);
    hpl_roll *copy = malloc(sizeof *copy);
    if (!roll.hosts || !roll.answers || !copy)
        hpl_fatal("out of memory for --stall-timeout");
    gethostname(roll.hosts[roll.rank], sizeof(host_name) - 1);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, roll.hosts, sizeof(host_name), MPI_CHAR, roll.comm);
    /* A rank that cannot be reached is to be named as silent. */
    MPI_Comm_set_errhandler(roll.comm, MPI_ERRORS_RETURN);
    *copy = roll;
    return copy;
}

void hpl_roll_destroy(hpl_roll *roll)
{
    MPI_Comm_free(&roll->comm);
    free(roll->hosts);
    free(roll->answers);
    free(roll);
}

/* The sender of a message that has come, or -1. */
static int next_sender(const hpl_roll *roll, int tag)
{
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, roll->comm, &arrived, &status);
    return arrived ? status.MPI_SOURCE : -1;
}

bool hpl_roll_answer(hpl_roll *roll, const hpl_answer *own)
{
    bool lower = false;
    for (int caller; (caller = next_sender(roll, CALL_TAG)) >= 0;) {
        MPI_Recv(NULL, 0, MPI_BYTE, caller, CALL_TAG, roll->comm, MPI_STATUS_IGNORE);
        MPI_Send(own, sizeof *own, MPI_BYTE, caller, ANSWER_TAG, roll->comm);
        lower |= caller < roll->rank;
    }
    return lower;
}

static void send_calls(hpl_roll *roll)
{
    for (int rank = 0; rank < roll->size; rank++) {
        roll->answers[rank] = (hpl_answer){.state = HPL_RANK_SILENT};
        MPI_Request request;
        if (rank != roll->rank &&
            MPI_Isend(NULL, 0, MPI_BYTE, rank, CALL_TAG, roll->comm, &request) == MPI_SUCCESS)
            MPI_Request_free(&request);
    }
}

double hpl_roll_call(hpl_roll *roll, const hpl_answer *own)
{
    send_calls(roll);
    roll->answers[roll->rank] = *own;
    double quiet_s = own->quiet_s;
    /* Naps are counted, not timed, so that a job that is suspended meanwhile blames nobody. */
    double waited_s = 0;
    for (int missing = roll->size - 1; missing > 0 && waited_s < HPL_ROLL_PATIENCE_S;) {
        hpl_roll_answer(roll, own);
        const int rank = next_sender(roll, ANSWER_TAG);
        if (rank < 0) {
            hpl_nap(nap_s);
            waited_s += nap_s;
            continue;
        }
        hpl_answer *answer = &roll->answers[rank];
        missing -= answer->state == HPL_RANK_SILENT;
        MPI_Recv(answer, sizeof *answer, MPI_BYTE, rank, ANSWER_TAG, roll->comm, MPI_STATUS_IGNORE);
        quiet_s = fmin(quiet_s, answer->quiet_s);
        waited_s = 0;
    }
    return quiet_s;
}

/* Of two ranks in one state, it is the one that is further behind. */
static bool more_suspect(const hpl_answer *a, const hpl_answer *b)
{
    return a->state != b->state ? a->state > b->state : a->where.column < b->where.column;
}

static int most_suspect(const hpl_roll *roll)
{
    int suspect = 0;
    for (int rank = 1; rank < roll->size; rank++)
        if (more_suspect(&roll->answers[rank], &roll->answers[suspect]))
            suspect = rank;
    return suspect;
}

/* A rank may be stuck in a call that waits for a silent one. */
void hpl_roll_each_culprit(const hpl_roll *roll, hpl_culprit_call *call, void *context)
{
    const int suspect = most_suspect(roll);
    for (int rank = 0; rank < roll->size; rank++) {
        const hpl_rank_state state = roll->answers[rank].state;
        if (rank == suspect || state == HPL_RANK_DEVICE_BUSY ||
            (state > HPL_RANK_DEVICE_BUSY && state == roll->answers[suspect].state))
            call(context, rank, roll->hosts[rank]);
    }
}

void hpl_roll_blame(const hpl_roll *roll, char *text, size_t size)
{
    static const char *const states[] = {
        [HPL_RANK_WAITING] = "waits for another rank in",
        [HPL_RANK_POLLING] = "waits for a message in",
        [HPL_RANK_DEVICE_BUSY] = "waits for its device in",
        [HPL_RANK_STUCK] = "is stuck in",
        [HPL_RANK_SILENT] = "does not answer, so it is stopped, dead or cut off. This rank is in",
    };
    const hpl_answer *answers = roll->answers;
    const int suspect = most_suspect(roll);
    int alike = -1;
    const hpl_rank_state state = answers[suspect].state;
    for (int rank = 0; rank < roll->size; rank++)
        alike += answers[rank].state == state;

    char others[64] = "";
    if (alike > 0)
        snprintf(others, sizeof others, " (and %d more)", alike);
    const hpl_position where = answers[state == HPL_RANK_SILENT ? roll->rank : suspect].where;
    snprintf(text, size, "rank %d on %s%s %s %s%s", suspect, roll->hosts[suspect], others,
             states[state], hpl_position_describe(where).text,
             state <= HPL_RANK_POLLING && roll->size > 1
                 ? ". No rank is at work, so suspect the network"
                 : "");
}
