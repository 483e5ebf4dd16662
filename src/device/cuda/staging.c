/* SPDX-License-Identifier: BSD-3-Clause */
#include "device/cuda/staging.h"

#include <stdlib.h>
#include <string.h>

void hpl_host_copy_run(void *job)
{
    const hpl_host_copy *copy = job;
    for (int64_t j = 0; j < copy->cols; j++)
        memcpy(copy->to + j * copy->to_ld, copy->from + j * copy->from_ld,
               (size_t)copy->rows * sizeof(double));
    free(job);
}
