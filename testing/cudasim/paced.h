/* SPDX-License-Identifier: BSD-3-Clause */
/* Paced mode: the real schedule on a virtual clock, with a modelled card, host and network. */
#pragma once

#include "sim.h"

#include "device/device.h"

/* An H100 SXM on PCIe 5, with sixteen cores. These are the model's premises: change one only for a
 * measurement on a card, and change docs/gpu.md with it. */
#define PACED_DGEMM_FLOPS 47.1e12 /* sustained, at k = 1024 */
#define PACED_DGEMM_HALF_K 69.0   /* the depth at which DGEMM has half of its highest rate */
#define PACED_MEMORY_BYTES 3e12
#define PACED_LINK_BYTES 50e9 /* each way */
#define PACED_LAUNCH_S 5e-6   /* of the host's time, and again of the engine's */
#define PACED_CPU_FLOPS 1e12  /* DGEMM on all cores, at any depth */
#define PACED_CPU_MEMORY_BYTES 100e9
#define PACED_PANEL_FLOPS 100e9
#define PACED_PIVOT_S 2e-6        /* for each column */
#define PACED_ROUND_TRIP_S 150e-6 /* for each strip */
#define PACED_NETWORK_BYTES 10e9
#define PACED_NETWORK_LATENCY_S 2e-6

typedef enum {
    PACED_BULK_GEMM,
    PACED_URGENT_GEMM,
    PACED_TRSM,
    PACED_MOVES,
    PACED_GAPS,
    PACED_USES
} paced_use;

typedef struct {
    bool between_kernels; /* urgent work waits for the running kernel's end */
    double dgemm_flops, panel_flops;
    bool factoring;          /* the panel has all of the cores */
    double now;              /* this rank's virtual clock; only paced_run_until() advances it */
    double busy[PACED_USES]; /* the compute engine's seconds, for kernels that have begun */
} paced_state;

extern paced_state paced;

/* paced.c */
void paced_run_until(double time);
/* When the next operation will end; infinity if none is running. */
double paced_next_end(void);

/* paced_cpu.c */
hpl_device *paced_cpu_open(void);

/* paced_network.c. Opening and closing are collective. */
void paced_network_open(void);
void paced_network_close(void);
/* Returns `limit`, or the time at which one of this rank's messages ends if that is sooner. */
double paced_network_wait(double limit);
