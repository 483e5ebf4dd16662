/* SPDX-License-Identifier: BSD-3-Clause */
/* The trailing update, as tasks. A task applies each step in turn to its part of one slab's
 * columns. This module says which columns those are, and gives each task its memory.
 *
 * At step k, look-ahead task i has global block column k + 1 + i, and the bulk tasks share out what
 * lies beyond those: by the column groups of lead.h, or else evenly. With several of them, one
 * task's rows are exchanged while another's are multiplied. */
#pragma once

#include "comm/exchange.h"
#include "lu/lead.h"
#include "offload/balancer.h"

typedef enum { HPL_LOOK_AHEAD_TASK, HPL_EVEN_TASK, HPL_GROUP_TASK } hpl_task_kind;

typedef struct {
    hpl_slab_kind slab;
    hpl_task_kind kind;
    int index, count; /* among the slab's tasks of its kind */
} hpl_task_role;

typedef enum {
    HPL_TASK_WAITING,
    HPL_TASK_SWAPPING,
    HPL_TASK_READY,
    HPL_TASK_MULTIPLYING
} hpl_task_state;

typedef struct hpl_updates hpl_updates;

typedef struct {
    hpl_updates *all;
    hpl_task_role role;
    hpl_device *device; /* the slab's */
    bool offloaded;     /* the slab is in host memory beside a GPU, and goes to the load balancer */
    hpl_view scratch;
    hpl_exchange exchange;
    hpl_event *event;

    hpl_task_state state;
    int64_t step;       /* it has finished all before this one */
    int64_t first, end; /* its local blocks in this step */
    int64_t due;        /* the first panel that cannot start before this step is done */
    int64_t checked;    /* blocks before this one are known to be ready for the step */
    hpl_queue queue;    /* on which it multiplies */
    hpl_work_split split;
    double started, flops;
} hpl_update_task;

/* The caller sets the members down to `recorder`; the pointers are borrowed. */
struct hpl_updates {
    const hpl_matrix *a;
    hpl_lead_plan lead;
    const hpl_channel *column;
    int first_tag;        /* on that channel; each task takes one */
    int64_t bulk_window;  /* the doubles that the bulk tasks may have in flight */
    int64_t host_columns; /* up to here a CPU needs the panels, so they cannot run ahead */
    bool swaps_in_place;  /* no task needs a swap buffer */
    hpl_recorder *recorder;

    hpl_update_task tasks[HPL_SLABS * (HPL_DEEPEST + HPL_MOST_BULK_TASKS)]; /* look-ahead first */
    int count;
    int64_t *applied; /* for each local block, the first step that it is not known to have had */
    bool offloaded;   /* some task is */
    hpl_balancer balancer;
    bool busy;     /* some task has work on a device */
    double busy_s; /* for how long that has been so, less the present time while it is */
};

/* Collective over the node, even if a pool has failed. */
void hpl_tasks_create(hpl_updates *updates, hpl_pool pools[HPL_SLABS], hpl_lu_split split,
                      const hpl_offload *offload);

/* Goes on to the first step, from this one, in which the task has columns. */
void hpl_task_enter_step(hpl_update_task *task, int64_t step);
