/* SPDX-License-Identifier: BSD-3-Clause */
/* Allocations, the regions inside them, and copies across the link. */
#include "sim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    GUARD_BYTES = 1 << 16, /* unused addresses after each allocation */
    MAX_PITCH = INT32_MAX,
};

static sim_block *blocks;

static int64_t bytes_in_use(bool pinned)
{
    size_t bytes = 0;
    for (const sim_block *b = blocks; b; b = b->next)
        if (b->pinned == pinned && (pinned || b->device == sim_current_device()))
            bytes += b->bytes;
    return (int64_t)bytes;
}

static cudaError_t allocate(void **address, size_t bytes, bool pinned)
{
    const sim_settings *config = sim_config();
    const int64_t room = (pinned ? config->pinned_memory : config->memory) - bytes_in_use(pinned);
    if (bytes > (size_t)room || (config->fault == SIM_FRAGMENTED && bytes > (size_t)room / 8))
        return sim_error(cudaErrorMemoryAllocation);

    sim_block *block = sim_allocate(sizeof *block);
    *block = (sim_block){blocks, sim_map(bytes + GUARD_BYTES), bytes,
                         pinned, sim_current_device(),         NULL};
    blocks = block;
    if (!pinned)
        mprotect(block->address, bytes + GUARD_BYTES, PROT_NONE);
    sim_engine_allocated(block);
    *address = block->address;
    return cudaSuccess;
}

static cudaError_t release(void *address, bool pinned)
{
    if (!address)
        return cudaSuccess;
    sim_block **link = &blocks;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    sim_block *block = *link;
    if (!block || block->pinned != pinned)
        sim_fail("freeing what is no allocation of %s memory", pinned ? "pinned" : "device");
    sim_engine_freeing(block);
    *link = block->next;
    munmap(block->address, block->bytes + GUARD_BYTES);
    free(block);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return allocate(devPtr, size, false);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned int flags)
{
    (void)flags;
    return allocate(pHost, size, true);
}

cudaError_t cudaFree(void *devPtr)
{
    return release(devPtr, false);
}

cudaError_t cudaFreeHost(void *ptr)
{
    return release(ptr, true);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *total = (size_t)sim_config()->memory;
    *free = *total - (size_t)bytes_in_use(false);
    return cudaSuccess;
}

sim_block *sim_block_at(const void *address)
{
    for (sim_block *b = blocks; b; b = b->next)
        if ((uintptr_t)address - (uintptr_t)b->address < b->bytes + GUARD_BYTES)
            return b;
    return NULL;
}

sim_region sim_region_at(const char *what, const void *address, int64_t length, int64_t lines,
                         int64_t stride)
{
    sim_block *block = sim_block_at(address);
    if (!block)
        sim_fail("%s is given pageable memory, or an address out of range", what);
    if (!block->pinned)
        sim_require_device(block->device, "the memory");
    if ((uintptr_t)address % sizeof(double))
        sim_fail("%s is given a misaligned address", what);
    if (length < 1 || lines < 1 || (lines > 1 && stride < length))
        sim_fail("%s is given %ld lines of %ld, %ld apart", what, lines, length, stride);

    const int64_t first = (const double *)address - block->address;
    const int64_t end = first + (lines - 1) * stride + length;
    if ((size_t)end > block->bytes / sizeof(double))
        sim_fail("%s is out of range: it reaches element %ld of %zu", what, end - 1,
                 block->bytes / sizeof(double));
    return (sim_region){block, first, length, lines, stride, false};
}

sim_region sim_device_region(const char *what, const void *address, int64_t length, int64_t lines,
                             int64_t stride)
{
    const sim_region region = sim_region_at(what, address, length, lines, stride);
    if (region.block->pinned)
        sim_fail("%s is given host memory", what);
    return region;
}

static void run_copy(const sim_op *op, double *const *data)
{
    const sim_region from = op->operands[0];
    const sim_region to = op->operands[1];
    for (int64_t i = 0; i < to.lines; i++)
        memcpy(data[1] + i * to.stride, data[0] + i * from.stride,
               (size_t)to.length * sizeof(double));
}

static int64_t doubles(size_t bytes)
{
    if (bytes % sizeof(double))
        sim_fail("only copies of whole doubles are simulated");
    return (int64_t)(bytes / sizeof(double));
}

static void copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                 size_t height, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    const sim_region source =
        sim_region_at("a copy", from, doubles(width), (int64_t)height, doubles(from_pitch));
    const sim_region target =
        sim_region_at("a copy", to, doubles(width), (int64_t)height, doubles(to_pitch));
    if (kind != cudaMemcpyDefault)
        sim_fail("only cudaMemcpyDefault is simulated");
    if (source.block->pinned == target.block->pinned)
        sim_fail("only copies between the host and a device are simulated");

    const bool up = source.block->pinned;
    const sim_op op = {
        .name = up ? "an upload" : "a download",
        .work = {.kind = up ? SIM_UPLOAD : SIM_DOWNLOAD, .bytes = (int64_t)(width * height)},
        .operands = {source, sim_written(target)},
        .run = run_copy,
    };
    sim_enqueue(stream, op, NULL, 0);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    copy(dst, count, src, count, count, 1, kind, stream);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    if (width > dpitch || width > spitch || dpitch > MAX_PITCH || spitch > MAX_PITCH)
        sim_fail("a copy of width %zu is given the pitches %zu and %zu", width, dpitch, spitch);
    copy(dst, dpitch, src, spitch, width, height, kind, stream);
    return cudaSuccess;
}
