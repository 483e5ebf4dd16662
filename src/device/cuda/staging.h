/* SPDX-License-Identifier: BSD-3-Clause */
/* A copy within the host, made by one of CUDA's threads when a stream gets to it. */
#pragma once

#include <stdint.h>

/* Both are stored by columns. */
typedef struct {
    const double *from;
    double *to;
    int64_t rows, cols, from_ld, to_ld;
} hpl_host_copy;

/* Takes an hpl_host_copy from malloc(), and frees it. */
void hpl_host_copy_run(void *job);
