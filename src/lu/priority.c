/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/priority.h"

/* A second launch keeps a queue busy while the host learns of the first's end. With more, a task
 * that is needed sooner would have to wait behind them. */
enum { LAUNCHES_PER_QUEUE = 2 };

static bool is_older(const hpl_update_task *a, const hpl_update_task *b)
{
    return a->step != b->step ? a->step < b->step : a < b;
}

static bool is_needed_sooner(const hpl_update_task *a, const hpl_update_task *b)
{
    return a->due != b->due ? a->due < b->due : is_older(a, b);
}

/* Bulk tasks send their rows one after another. Side by side, the first would have its rows no
 * sooner than the last. But a peer may need the oldest step done before it can take a newer one's
 * rows, so that one always sends a little. */
int64_t hpl_task_window(const hpl_update_task *task)
{
    const hpl_updates *all = task->all;
    if (task->role.kind == HPL_LOOK_AHEAD_TASK || all->bulk_window == INT64_MAX)
        return INT64_MAX;
    bool soonest = true, oldest = true;
    for (const hpl_update_task *other = all->tasks; other < all->tasks + all->count; other++) {
        if (hpl_exchange_has_unsent(&other->exchange)) {
            soonest &= !is_needed_sooner(other, task);
            oldest &= !is_older(other, task);
        }
    }
    return soonest ? all->bulk_window : oldest ? 1 : 0;
}

typedef struct {
    int launches;
    bool has_sooner, has_later; /* than the task that wants to join them */
} queue_load;

static queue_load load_of(const hpl_update_task *task, hpl_queue queue)
{
    const hpl_updates *all = task->all;
    queue_load load = {0};
    for (const hpl_update_task *other = all->tasks; other < all->tasks + all->count; other++) {
        if (other->role.kind == HPL_GROUP_TASK && other->state == HPL_TASK_MULTIPLYING &&
            other->queue == queue) {
            load.launches++;
            *(is_needed_sooner(other, task) ? &load.has_sooner : &load.has_later) = true;
        }
    }
    return load;
}

static bool has_streamed_work(const hpl_updates *all)
{
    for (const hpl_update_task *task = all->tasks; task < all->tasks + all->count; task++)
        if (task->offloaded && hpl_step_start(all->lead.steps, task->step) < all->a->n)
            return true;
    return false;
}

/* A task overtakes less urgent ones on the stream queue, once no tiles need that. */
hpl_update_task *hpl_next_group_task(hpl_updates *updates)
{
    hpl_update_task *next = NULL;
    for (hpl_update_task *task = updates->tasks; task < updates->tasks + updates->count; task++)
        if (task->state == HPL_TASK_READY && (!next || is_needed_sooner(task, next)))
            next = task;
    if (!next)
        return NULL;
    const queue_load bulk = load_of(next, HPL_QUEUE_BULK);
    if (!bulk.has_later || has_streamed_work(updates)) {
        next->queue = HPL_QUEUE_BULK;
        return bulk.launches < LAUNCHES_PER_QUEUE ? next : NULL;
    }
    const queue_load ahead = load_of(next, HPL_QUEUE_STREAM);
    next->queue = HPL_QUEUE_STREAM;
    return ahead.launches < LAUNCHES_PER_QUEUE && !ahead.has_sooner ? next : NULL;
}
