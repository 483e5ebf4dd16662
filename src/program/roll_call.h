/* SPDX-License-Identifier: BSD-3-Clause */
/* Asks every rank how it is doing, from a thread other than the main one. */
#pragma once

#include "base/heartbeat.h"

#include <mpi.h>
#include <stddef.h>

/* From the least suspect to the most. */
typedef enum {
    HPL_RANK_WAITING,     /* for other ranks, outside a solve */
    HPL_RANK_POLLING,     /* for their messages, inside one */
    HPL_RANK_DEVICE_BUSY, /* for its own device */
    HPL_RANK_STUCK,       /* its main thread has no heartbeat */
    HPL_RANK_SILENT,      /* it did not answer */
} hpl_rank_state;

/* Plain data. */
typedef struct {
    hpl_rank_state state;
    hpl_position where;
    double quiet_s; /* since it last made progress */
} hpl_answer;

/* How long a caller waits for one more answer. */
#define HPL_ROLL_PATIENCE_S 2.0

typedef struct hpl_roll hpl_roll;
typedef void hpl_culprit_call(void *context, int rank, const char *host);

/* Both are collective over MPI_COMM_WORLD. */
hpl_roll *hpl_roll_create(void);
void hpl_roll_destroy(hpl_roll *roll);

/* Answers whoever has called. Returns whether a lower rank was among them. */
bool hpl_roll_answer(hpl_roll *roll, const hpl_answer *own);
/* Returns the time since any rank that answers made progress. */
double hpl_roll_call(hpl_roll *roll, const hpl_answer *own);
/* For each rank that is at fault, going by the last call. If all wait for others, that is the one
 * furthest behind. */
void hpl_roll_each_culprit(const hpl_roll *roll, hpl_culprit_call *call, void *context);
/* Names the rank that holds up the others, going by the last call. */
void hpl_roll_blame(const hpl_roll *roll, char *text, size_t size);
