/* SPDX-License-Identifier: BSD-3-Clause */
#include "device/gpus.h"

#include "device/gpu/gpu_device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool hpl_too_few_work_queues(const char *variable, hpl_bad_setting *found)
{
    const char *text = getenv(variable);
    if (!text || !*text || strtol(text, NULL, 10) >= HPL_GPU_QUEUES)
        return false;
    snprintf(found->text, sizeof found->text,
             "%s=%.8s makes the GPU's %d queues wait for each other", variable, text,
             HPL_GPU_QUEUES);
    found->remedy = "unset that variable, or set it to 9 or more";
    return true;
}

hpl_pci_address hpl_gpu_address(const char *bus_id)
{
    hpl_pci_address address;
    snprintf(address.text, sizeof address.text, "%.*s", (int)strcspn(bus_id, "#"), bus_id);
    return address;
}

size_t hpl_gpu_room_to_open(const hpl_gpu *gpu)
{
    const int64_t share = (int64_t)(gpu->memory - gpu->reserve) / hpl_max(gpu->sharers, 1);
    return (size_t)hpl_clamp(share - (int64_t)gpu->context, 0, (int64_t)hpl_gpu_usable(gpu));
}

hpl_gpu_choices hpl_gpu_choices_of(const hpl_device *device)
{
    const hpl_gpu_device *gpu = (const hpl_gpu_device *)device;
    return (hpl_gpu_choices){gpu->slice_flops, gpu->uses_large_kernel};
}

bool hpl_gpu_adopt_choices(hpl_device *device, hpl_gpu_choices choices)
{
    hpl_gpu_device *gpu = (hpl_gpu_device *)device;
    gpu->slice_flops = choices.slice_flops;
    gpu->uses_large_kernel = choices.large_kernel && gpu->has_large_kernel;
    return gpu->uses_large_kernel == choices.large_kernel;
}
