/* SPDX-License-Identifier: BSD-3-Clause */
#include "program/slow_start.h"

#include "machine/launched.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

static sem_t started;
static pthread_t thread;
static bool watching;
static int wait_s, rank;

static void *watch(void *unused)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += wait_s;
    int status;
    do
        status = sem_timedwait(&started, &deadline);
    while (status != 0 && errno == EINTR);
    if (status != 0)
        fprintf(stderr,
                "Warning: rank %d has waited %d s for MPI to start. Another rank may not have "
                "started, or be out of reach; --stall-timeout ends such a job.\n",
                rank, wait_s);
    return unused;
}

/* Only the first and the last rank speak, since either may be the one that is missing. */
void hpl_slow_start_watch(int patience_s)
{
    const hpl_launched launched = hpl_launched_as();
    wait_s = patience_s;
    rank = launched.rank;
    watching = (rank <= 0 || rank == launched.size - 1) && sem_init(&started, 0, 0) == 0 &&
               pthread_create(&thread, NULL, watch, NULL) == 0;
}

void hpl_slow_start_end(void)
{
    if (!watching)
        return;
    sem_post(&started);
    pthread_join(thread, NULL);
    sem_destroy(&started);
}
