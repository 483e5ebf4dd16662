/* SPDX-License-Identifier: BSD-3-Clause */
#include "job/gpu_aware.h"

bool hpl_mpi_takes_device_memory(void)
{
    int supported = 0;
#if defined(MPIX_GPU_SUPPORT_CUDA)
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported);
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
    supported = MPIX_Query_cuda_support();
#endif
    return supported != 0;
}
