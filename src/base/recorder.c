/* SPDX-License-Identifier: BSD-3-Clause */
#include "base/recorder.h"

#include "base/arith.h"
#include "base/error.h"

#include <pthread.h>
#include <stdlib.h>

/* A shorter gap is the cost of going from one piece of work to the next. */
static const double MERGE_GAP_S = 2e-6;
enum { REMEMBERED_TRACKS = 1024 };

struct hpl_recorder {
    pthread_mutex_t mutex;
    hpl_span *spans;
    int64_t count, capacity;
    int64_t latest[HPL_TRACK_KINDS][REMEMBERED_TRACKS]; /* one more than the span's position */
};

int hpl_recorder_create(hpl_recorder **recorder)
{
    *recorder = calloc(1, sizeof **recorder);
    if (!*recorder)
        return hpl_fail(HPL_NO_RESOURCE, "no memory for the timeline");
    pthread_mutex_init(&(*recorder)->mutex, NULL);
    return HPL_OK;
}

void hpl_recorder_destroy(hpl_recorder *recorder)
{
    if (!recorder)
        return;
    pthread_mutex_destroy(&recorder->mutex);
    free(recorder->spans);
    free(recorder);
}

static void append(hpl_recorder *recorder, hpl_span span)
{
    if (!recorder->spans || recorder->count == recorder->capacity) {
        recorder->capacity = hpl_max(4096, 2 * recorder->capacity);
        recorder->spans = reallocarray(recorder->spans, (size_t)recorder->capacity, sizeof span);
        if (!recorder->spans)
            hpl_fatal("no memory for the timeline");
    }
    recorder->spans[recorder->count++] = span;
}

void hpl_record(hpl_recorder *recorder, hpl_span span)
{
    if (!recorder)
        return;
    pthread_mutex_lock(&recorder->mutex);
    int64_t *latest = &recorder->latest[span.kind][span.index % REMEMBERED_TRACKS];
    hpl_span *last = *latest ? &recorder->spans[*latest - 1] : NULL;
    if (last && last->index == span.index && last->phase == span.phase &&
        span.start - last->end < MERGE_GAP_S) {
        last->end = span.end;
    } else {
        append(recorder, span);
        *latest = recorder->count;
    }
    pthread_mutex_unlock(&recorder->mutex);
}

const hpl_span *hpl_recorder_spans(const hpl_recorder *recorder, int64_t *count)
{
    *count = recorder->count;
    return recorder->spans;
}
