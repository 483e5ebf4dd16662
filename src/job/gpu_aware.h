/* SPDX-License-Identifier: BSD-3-Clause */
/* What the MPI library says of buffers in a GPU's memory. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Whether its headers offer a way to ask. */
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
#define HPL_MPI_CAN_BE_ASKED true
#else
#define HPL_MPI_CAN_BE_ASKED false
#endif

/* False if it cannot be asked. Alone in its file, so that a test can link another in its place. */
bool hpl_mpi_takes_device_memory(void);
