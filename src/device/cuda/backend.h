/* SPDX-License-Identifier: BSD-3-Clause */
/* What the files of the CUDA back end share. A process has one GPU open at a time, and it is the
 * main thread's current device. */
#pragma once

#include "base/arith.h"
#include "base/error.h"
#include "device/cuda/cublas_loader.h"
#include "device/cuda/cuda_device.h"

#include <cuda_runtime_api.h>

/* A launch blocks the host once about a thousand are pending, so no operation is cut into more
 * pieces than this. */
enum { HPL_CUDA_MAX_PIECES = 256 };

enum {
    /* A thread block of a large DGEMM is taken to compute a square of this side, and a wave is one
     * block on each multiprocessor. Smaller tiles that divide it give whole waves too. */
    HPL_CUDA_TILE = 128,
    HPL_MIB = 1 << 20,
    /* Copies have no priority: an urgent one waits for the piece that is on the link. */
    HPL_CUDA_COPY_BYTES = 4 * HPL_MIB,
};

/* A ring of timed events on one stream. Each but the oldest may end a span. */
typedef struct {
    struct hpl_cuda_mark *marks;
    int64_t oldest, next;
    double oldest_time;
} hpl_cuda_timeline;

typedef struct {
    cudaStream_t stream;
    cublasHandle_t blas;
    void *workspace;
    hpl_buffer staging; /* pinned, for copies of pageable memory */
    hpl_cuda_timeline timeline;
} hpl_cuda_queue;

typedef struct {
    hpl_device device;
    hpl_cuda_queue queues[HPL_QUEUES];
    int multiprocessors;
    double piece_flops; /* the work in one launch of a bulk update */
    bool warned;        /* that pinning has failed */
} hpl_cuda;

static inline hpl_cuda *hpl_cuda_of(hpl_device *device)
{
    return (hpl_cuda *)device;
}

/* For steps whose failure can be returned. */
static inline int hpl_cuda_status(cudaError_t error, const char *doing)
{
    return error ? hpl_fail(HPL_NO_RESOURCE, "%s: %s", doing, cudaGetErrorString(error)) : HPL_OK;
}

/* For queued work. The error may be that of an earlier operation. */
static inline void hpl_cuda_check(cudaError_t error, const char *doing)
{
    if (error)
        hpl_fatal("CUDA failed while %s: %s", doing, cudaGetErrorString(error));
}

static inline void hpl_cublas_check(cublasStatus_t status, const char *routine)
{
    if (status)
        hpl_fatal("cuBLAS failed in %s: %s", routine, hpl_cublas.status_string(status));
}

static inline double *hpl_cuda_address(hpl_view a)
{
    return (double *)a.buffer->handle + a.offset;
}

/* The matrix that cuBLAS sees at a's address: a itself, or its transpose if it is stored by rows.
 * The leading dimension is valid even where a view of a single line leaves it unset. */
static inline hpl_view hpl_cuda_stored(hpl_view a)
{
    hpl_view stored = a.layout == HPL_BY_COLS ? a : hpl_view_transposed(a);
    stored.ld = hpl_max(stored.ld, stored.rows);
    return stored;
}

/* buffers.c */
int hpl_cuda_buffer_create(hpl_device *device, hpl_memory_kind kind, size_t bytes, hpl_buffer *out);
void hpl_cuda_buffer_destroy(hpl_device *device, hpl_buffer *buffer);

/* move.c: the operations that move data, and two that record no span. */
void hpl_cuda_copy(hpl_device *device, hpl_queue queue, hpl_view from, hpl_view to);
void hpl_cuda_transpose(hpl_device *device, hpl_queue queue, hpl_view from, hpl_view to);
void hpl_cuda_generate(hpl_device *device, hpl_queue queue, hpl_origin origin, hpl_view to);
void hpl_cuda_move_rows(hpl_device *device, hpl_queue queue, hpl_view from, hpl_view to,
                        hpl_view moves);
void hpl_cuda_launch_moves(hpl_cuda *cuda, hpl_queue queue, hpl_view from, hpl_view to,
                           hpl_view moves);
void hpl_cuda_launch_copy(hpl_cuda *cuda, hpl_queue queue, hpl_view from, hpl_view to);

/* multiply.c: c -= a b, in any layouts; in pieces unless urgent. Records no span. */
void hpl_cuda_multiply(hpl_cuda *cuda, hpl_queue queue, hpl_view a, hpl_view b, hpl_view c);

/* update.c: the operations that compute. */
void hpl_cuda_update(hpl_device *device, hpl_queue queue, const hpl_update *update);
void hpl_cuda_gemm(hpl_device *device, hpl_queue queue, hpl_view a, hpl_view b, hpl_view c);
void hpl_cuda_gemv(hpl_device *device, hpl_queue queue, hpl_view a, hpl_view x, hpl_view y);
void hpl_cuda_trsv(hpl_device *device, hpl_queue queue, hpl_view u, hpl_view x);

/* timeline.c. With no recorder these do nothing. A span starts where the last one ended, unless
 * hpl_cuda_span_start() came between. Flushing needs empty queues. */
void hpl_cuda_span_start(hpl_cuda *cuda, hpl_queue queue);
void hpl_cuda_span_end(hpl_cuda *cuda, hpl_queue queue, hpl_phase phase);
void hpl_cuda_spans_flush(hpl_cuda *cuda);
void hpl_cuda_timeline_destroy(hpl_cuda_timeline *timeline);

/* warm_up.c: runs every operation, and sets the device's rates and piece_flops. `cap` is the
 * hpl_gpu's. */
int hpl_cuda_warm_up(hpl_cuda *cuda, size_t cap);
