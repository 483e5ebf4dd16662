/* SPDX-License-Identifier: BSD-3-Clause */
#include "device/cpu/queue.h"

#include "base/arith.h"
#include "base/clock.h"
#include "base/error.h"
#include "device/cpu/memory.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* A claim takes this share of what each thread has left, so that all finish at about one time. */
enum { CLAIMS_PER_THREAD = 2 };

/* Rows that one thread has taken, and how far along them it has come. */
struct hpl_cpu_claim {
    alignas(64) const hpl_cpu_job *job; /* NULL if none */
    const hpl_cpu_stage *stage;
    hpl_tile rest;
    bool begun;
    hpl_effort effort;
};

hpl_event hpl_cpu_queue_end(const hpl_cpu_queues *queues, hpl_queue queue)
{
    return (hpl_event){queue, queues->queues[queue].submitted};
}

bool hpl_cpu_reached(const hpl_cpu_queues *queues, hpl_event event)
{
    return queues->queues[event.queue].finished >= event.jobs;
}

static void enter_stage(hpl_cpu_queue *queue, int index, int threads)
{
    queue->stage = index;
    queue->claimed = queue->completed = queue->bands = 0;
    const hpl_cpu_stage *stage = &queue->head->stages[index];
    if (stage->m == 0 || stage->n == 0)
        return;
    const int64_t wanted = hpl_ceil_div((threads - 1) * stage->largest.m, stage->m);
    const int64_t tiles = hpl_ceil_div(stage->n, stage->largest.n);
    queue->band_width = hpl_ceil_div(tiles, hpl_max(wanted, 1)) * stage->largest.n;
    queue->bands = hpl_ceil_div(stage->n, queue->band_width);
}

/* Moves past finished stages and jobs. Returns whether it did. Needs the lock. */
static bool settle_queue(hpl_cpu_queues *queues, hpl_cpu_queue *queue)
{
    const int threads = hpl_team_size(queues->team);
    bool moved = false;
    for (hpl_cpu_job *job; (job = queue->head); moved = true) {
        if (queue->stage < 0 && !hpl_cpu_reached(queues, job->after))
            break;
        if (queue->stage >= 0 && queue->completed < queue->bands * job->stages[queue->stage].m)
            break;
        if (queue->stage + 1 < HPL_CPU_STAGES) {
            enter_stage(queue, queue->stage + 1, threads);
        } else {
            queue->head = job->next;
            queue->stage = -1;
            queue->finished++;
            free(job);
        }
    }
    return moved;
}

/* Unlocks, after settling every queue, since one may have been waiting for another. */
static void settle_and_unlock(hpl_cpu_queues *queues)
{
    bool news = false;
    for (bool moved = true; moved; news |= moved) {
        moved = false;
        for (int i = 0; i < HPL_QUEUES; i++)
            moved |= settle_queue(queues, &queues->queues[i]);
    }
    pthread_mutex_unlock(&queues->mutex);
    if (news)
        hpl_team_wake(queues->team);
}

void hpl_cpu_submit(hpl_cpu_queues *queues, hpl_queue index, const hpl_cpu_job *job)
{
    hpl_cpu_job *copy = malloc(sizeof *copy);
    if (!copy)
        hpl_fatal("no memory to queue an operation");
    *copy = *job;
    copy->next = NULL;

    hpl_cpu_queue *queue = &queues->queues[index];
    pthread_mutex_lock(&queues->mutex);
    *(queue->head ? &queue->tail->next : &queue->head) = copy;
    queue->tail = copy;
    queue->submitted++;
    settle_and_unlock(queues);
}

/* Leaves the claim empty if the queue has nothing to hand out. Needs the lock. */
static void claim_rows(hpl_cpu_queue *queue, int threads, hpl_cpu_claim *claim)
{
    if (!queue->head || queue->stage < 0)
        return;
    const hpl_cpu_stage *stage = &queue->head->stages[queue->stage];
    const int64_t left = queue->bands * stage->m - queue->claimed;
    if (left == 0)
        return;
    const int64_t share =
        threads == 1 ? left : hpl_ceil_div(left, (int64_t)CLAIMS_PER_THREAD * threads);
    const int64_t i = queue->claimed % stage->m;
    const int64_t j = queue->claimed / stage->m * queue->band_width;
    const int64_t m = hpl_min(hpl_round_up(share, stage->unit), stage->largest.m);
    const hpl_tile rest = {i, hpl_min(m, stage->m - i), j,
                           hpl_min(queue->band_width, stage->n - j)};
    *claim = (hpl_cpu_claim){queue->head, stage, rest, false, {0, 0}};
    queue->claimed += rest.m;
}

static void run_tile(hpl_cpu_queues *queues, int thread, hpl_queue index)
{
    const int64_t slot = (int64_t)thread * HPL_QUEUES + index;
    hpl_cpu_claim *claim = &queues->claims[slot];
    hpl_recorder *recorder = queues->device->recorder;
    const hpl_cpu_turn turn = {
        .i = claim->rest.i,
        .m = claim->rest.m,
        .j = claim->rest.j,
        .n = hpl_min(claim->rest.n, claim->stage->largest.n),
        .work = queues->work + slot * HPL_KERNEL_WORK,
        .again = claim->begun,
    };

    const double start = hpl_now();
    claim->stage->run(claim->job, &turn);
    const double end = hpl_now();
    hpl_record(recorder, (hpl_span){HPL_TRACK_THREAD, thread, claim->stage->phase, start, end});
    if (claim->stage->phase == HPL_PHASE_GEMM && claim->job->step.k > 0) {
        claim->effort.flops += 2 * (double)(turn.m * turn.n) * (double)claim->job->step.k;
        claim->effort.seconds += (end - start) / hpl_team_size(queues->team);
    }

    claim->begun = true;
    claim->rest.j += turn.n;
    claim->rest.n -= turn.n;
    if (claim->rest.n == 0) {
        claim->job = NULL;
        pthread_mutex_lock(&queues->mutex);
        queues->queues[index].completed += turn.m;
        queues->device->multiplied.flops += claim->effort.flops;
        queues->device->multiplied.seconds += claim->effort.seconds;
        settle_and_unlock(queues);
    }
}

/* One tile from the most urgent queue that has any for this thread. */
static bool work(void *context, int thread)
{
    hpl_cpu_queues *queues = context;
    hpl_cpu_claim *claims = queues->claims + (int64_t)thread * HPL_QUEUES;
    hpl_queue index = 0;

    pthread_mutex_lock(&queues->mutex);
    for (; index < HPL_QUEUES; index++) {
        if (!claims[index].job)
            claim_rows(&queues->queues[index], hpl_team_size(queues->team), &claims[index]);
        if (claims[index].job)
            break;
    }
    pthread_mutex_unlock(&queues->mutex);
    if (index == HPL_QUEUES)
        return false;
    run_tile(queues, thread, index);
    return true;
}

static size_t work_bytes(const hpl_team *team)
{
    return (size_t)hpl_team_size(team) * HPL_QUEUES * HPL_KERNEL_WORK * sizeof(double);
}

int hpl_cpu_queues_create(hpl_cpu_queues *queues, hpl_team *team, hpl_device *device)
{
    const size_t claims_bytes = (size_t)hpl_team_size(team) * HPL_QUEUES * sizeof(hpl_cpu_claim);
    *queues = (hpl_cpu_queues){.team = team, .device = device};
    /* It is held for a few instructions: spinning a little beats sleeping. */
    queues->mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    for (int i = 0; i < HPL_QUEUES; i++)
        queues->queues[i].stage = -1;
    queues->claims = aligned_alloc(alignof(hpl_cpu_claim), claims_bytes);
    queues->work = hpl_host_allocate(team, work_bytes(team));
    if (!queues->claims || !queues->work)
        return hpl_fail(HPL_NO_RESOURCE, "no memory for the threads' workspace");
    memset(queues->claims, 0, claims_bytes);
    hpl_team_set_background(team, work, queues);
    return HPL_OK;
}

void hpl_cpu_queues_destroy(hpl_cpu_queues *queues)
{
    hpl_team_set_background(queues->team, NULL, NULL);
    free(queues->work);
    free(queues->claims);
}
