/* SPDX-License-Identifier: BSD-3-Clause */
/* The variables that CUDA's driver reads as it starts. */
#include "device/cuda/backend.h"
#include "machine/launched.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_unless_given(const char *variable, const char *value)
{
    const char *given = getenv(variable);
    setenv(variable, value, !given || !*given);
}

/* This runs before main(), since MPI may start the driver first.
 *
 * A process has eight work queues by default, and two under MPS. And a kernel that is loaded on its
 * first use waits for all queued work. cuBLAS picks among hundreds by rules of its own, so no
 * warm-up can be sure to reach all that a solve will. */
__attribute__((constructor)) static void set_defaults(void)
{
    _Static_assert(HPL_GPU_QUEUES <= 12, "a work queue for each stream");
    set_unless_given("CUDA_DEVICE_MAX_CONNECTIONS", "12");
    set_unless_given("CUDA_MODULE_LOADING", "EAGER");
}

int hpl_cuda_bad_settings(const hpl_gpu *gpu, hpl_bad_setting found[HPL_BAD_SETTINGS_MAX])
{
    (void)gpu;
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    const char *loading = getenv("CUDA_MODULE_LOADING");
    int count = hpl_too_few_work_queues("CUDA_DEVICE_MAX_CONNECTIONS", found);
    count += hpl_too_few_work_queues("CUDA_DEVICE_MAX_COPY_CONNECTIONS", found + count);
    if (blocking && strtol(blocking, NULL, 10) != 0) {
        snprintf(found[count].text, sizeof found->text,
                 "CUDA_LAUNCH_BLOCKING=%.8s keeps the panel from overlapping the update", blocking);
        found[count++].remedy = "unset that variable";
    }
    if (loading && strcasecmp(loading, "EAGER") != 0) {
        snprintf(found[count].text, sizeof found->text,
                 "CUDA_MODULE_LOADING=%.8s lets kernels load during a solve, which stalls it",
                 loading);
        found[count++].remedy = "unset that variable, or set it to EAGER";
    }
    return count;
}

int hpl_cuda_take_slice(void)
{
    static int slices;
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (slices > 0 || !list || strncmp(list, "MIG-", 4) != 0)
        return slices;
    for (const char *name = list; (name = strstr(name, "MIG-")); name++)
        slices++;
    const int rank = hpl_launched_locally().rank;
    if (rank < 0 || slices < 2)
        return slices;
    for (int i = 0; i < rank % slices; i++)
        list = strstr(list + 1, "MIG-");
    char own[128];
    snprintf(own, sizeof own, "%.*s", (int)strcspn(list, ", "), list);
    setenv("CUDA_VISIBLE_DEVICES", own, 1);
    return slices;
}
