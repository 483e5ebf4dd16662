/* SPDX-License-Identifier: BSD-3-Clause */
/* Turns timed events into the recorder's spans.
 *
 * An event's time is that of the one before it on its stream, plus the time between the two. So
 * spans never overlap, and the float that CUDA answers with never has to hold a long time. */
#include "device/cuda/backend.h"

#include "base/clock.h"

#include <stdlib.h>

/* Far more than can be pending, so the oldest has long passed when its place is needed. */
enum { MARKS = 4096 };

#define NO_PHASE HPL_PHASES

struct hpl_cuda_mark {
    cudaEvent_t event; /* created on first use */
    hpl_phase phase;   /* of the span that ends here */
};

static struct hpl_cuda_mark *mark_at(const hpl_cuda_timeline *timeline, int64_t index)
{
    return &timeline->marks[index % MARKS];
}

static void retire_oldest(hpl_cuda *cuda, hpl_queue queue)
{
    hpl_cuda_timeline *timeline = &cuda->queues[queue].timeline;
    const struct hpl_cuda_mark *start = mark_at(timeline, timeline->oldest++);
    const struct hpl_cuda_mark *end = mark_at(timeline, timeline->oldest);
    float ms = 0;
    hpl_cuda_check(cudaEventSynchronize(end->event), "running queued work");
    hpl_cuda_check(cudaEventElapsedTime(&ms, start->event, end->event), "timing an operation");

    const hpl_span span = {HPL_TRACK_QUEUE, (int)queue, end->phase, timeline->oldest_time,
                           timeline->oldest_time + 1e-3 * ms};
    timeline->oldest_time = span.end;
    if (span.phase != NO_PHASE)
        hpl_record(cuda->device.recorder, span);
}

static cudaEvent_t add_mark(hpl_cuda *cuda, hpl_queue queue, hpl_phase phase)
{
    hpl_cuda_timeline *timeline = &cuda->queues[queue].timeline;
    if (!timeline->marks)
        timeline->marks = calloc(MARKS, sizeof *timeline->marks);
    if (!timeline->marks)
        hpl_fatal("out of memory for the GPU's timeline");
    if (timeline->next - timeline->oldest == MARKS)
        retire_oldest(cuda, queue);

    struct hpl_cuda_mark *mark = mark_at(timeline, timeline->next++);
    mark->phase = phase;
    if (!mark->event)
        hpl_cuda_check(cudaEventCreateWithFlags(&mark->event, cudaEventDefault),
                       "creating an event");
    hpl_cuda_check(cudaEventRecord(mark->event, cuda->queues[queue].stream), "recording an event");
    return mark->event;
}

/* Ties every stream to the host's clock. This comes before the first recorded operation, so the
 * streams are idle and the waits are short. */
static void anchor(hpl_cuda *cuda)
{
    for (hpl_queue queue = 0; queue < HPL_QUEUES; queue++) {
        hpl_cuda_check(cudaEventSynchronize(add_mark(cuda, queue, NO_PHASE)), "timing a queue");
        cuda->queues[queue].timeline.oldest_time = hpl_now();
    }
}

void hpl_cuda_span_start(hpl_cuda *cuda, hpl_queue queue)
{
    if (!cuda->device.recorder)
        return;
    if (cuda->queues[queue].timeline.next == 0)
        anchor(cuda);
    add_mark(cuda, queue, NO_PHASE);
}

void hpl_cuda_span_end(hpl_cuda *cuda, hpl_queue queue, hpl_phase phase)
{
    if (cuda->device.recorder)
        add_mark(cuda, queue, phase);
}

void hpl_cuda_spans_flush(hpl_cuda *cuda)
{
    for (hpl_queue queue = 0; queue < HPL_QUEUES; queue++) {
        hpl_cuda_timeline *timeline = &cuda->queues[queue].timeline;
        while (timeline->oldest + 1 < timeline->next)
            retire_oldest(cuda, queue);
        timeline->oldest = timeline->next = 0;
    }
}

void hpl_cuda_timeline_destroy(hpl_cuda_timeline *timeline)
{
    for (int i = 0; timeline->marks && i < MARKS && timeline->marks[i].event; i++)
        cudaEventDestroy(timeline->marks[i].event);
    free(timeline->marks);
    *timeline = (hpl_cuda_timeline){0};
}
