/* SPDX-License-Identifier: BSD-3-Clause */
/* What is particular to the BLAS library that is linked. */
#include "config.h"

#include "kernel/kernel.h"

#include <cblas.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_OPENBLAS

static sem_t places;

/* Its table has two buffers for each of MAX_THREADS, and at least 50; its own threads hold up to
 * half. */
static void count_places(void)
{
    static const char key[] = "MAX_THREADS=";
    const char *found = strstr(openblas_get_config(), key);
    const long threads = found ? strtol(found + strlen(key), NULL, 10) : 0;
    sem_init(&places, 0, threads > 25 ? (unsigned)threads : 25);
}

void hpl_blas_enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_places);
    while (sem_wait(&places) != 0)
        continue; /* a signal came */
}

void hpl_blas_leave(void)
{
    sem_post(&places);
}

void hpl_blas_single_thread(void)
{
    openblas_set_num_threads(1);
}

const char *hpl_blas_describe(void)
{
    static char text[128];
    char version[32] = "";
    sscanf(openblas_get_config(), "OpenBLAS %31s", version);
    snprintf(text, sizeof text, "OpenBLAS %s (%s kernel)", version, openblas_get_corename());
    return text;
}

#else

void hpl_blas_enter(void)
{
}

void hpl_blas_leave(void)
{
}

/* Another library must be a serial build, or be told so by its own variable. */
void hpl_blas_single_thread(void)
{
}

const char *hpl_blas_describe(void)
{
    return "a CBLAS other than OpenBLAS";
}

#endif
