/* SPDX-License-Identifier: BSD-3-Clause */
/* Broadcasts and exchanges more than 2^31 bytes, and checks every word.
 * Run on three ranks; it takes 9 GB. */
#include "base/arith.h"
#include "base/error.h"
#include "comm/bcast.h"
#include "device/cpu/cpu.h"
#include "lu/swap.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1024, COLS = (1 << 18) + 7, COUNT = ROWS * COLS };

static int rank;

/* Collective. Returns whether no rank found a wrong word. */
static bool report(const char *way, int variant, int64_t wrong)
{
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%s - %zu bytes by %s", wrong ? "not ok" : "ok", COUNT * sizeof(double), way);
        printf(variant < 0 ? "\n" : " %d\n", variant);
        fflush(stdout);
    }
    return wrong == 0;
}

static hpl_channel channel_over(MPI_Comm comm, hpl_transport_kind kind, hpl_nodes *nodes)
{
    *nodes = hpl_nodes_create(comm, hpl_split_by_node(comm));
    return hpl_channel_over(comm, *nodes, kind);
}

/* Returns how many words came wrong. */
static int64_t broadcast(hpl_transport_kind kind, hpl_bcast_variant variant, hpl_device *device)
{
    hpl_nodes nodes;
    hpl_pool pool = {.device = device, .on_host = true};
    hpl_bcast_path path = {.channel = channel_over(MPI_COMM_WORLD, kind, &nodes),
                           .device = device,
                           .window = INT64_MAX,
                           .slots = 1,
                           .length = COUNT};
    hpl_bcast bcast;
    const int size = path.channel.nodes.size;
    hpl_bcast_path_allocate(
        &path, &pool,
        (hpl_columns){1, size, rank, &(hpl_balance){0}, hpl_cyclic_axis(1, size, rank)});
    hpl_bcast_create(&bcast, &pool, &path, 0);
    if (pool.status)
        hpl_fatal("%s", hpl_error());

    const hpl_staged memory =
        hpl_unstaged(hpl_bcast_begin(&bcast, 0, (hpl_bcast_way){variant, 0, 1}));
    double *data = hpl_view_at(memory.host, 0, 0);
    hpl_bcast_add(&bcast, memory);
    for (int64_t i = 0; i < COUNT && rank == 0; i++)
        data[i] = (double)i;
    if (rank == 0)
        hpl_bcast_publish(&bcast, 1);
    while (hpl_bcast_advance(&bcast), !hpl_bcast_finished(&bcast))
        sched_yield();

    int64_t wrong = 0;
    for (int64_t i = 0; i < COUNT; i++)
        wrong += data[i] != (double)i;
    hpl_pool_destroy(&pool);
    hpl_nodes_destroy(&nodes);
    return wrong;
}

/* Two process rows trade all their rows. Returns how many words came wrong. */
static int64_t exchange_rows(hpl_transport_kind kind, MPI_Comm pair, hpl_device *device,
                             hpl_team *team)
{
    hpl_nodes nodes;
    hpl_pool pool = {.device = device, .on_host = true};
    const hpl_channel column = channel_over(pair, kind, &nodes);
    const hpl_exchange_path path = {&column, device, 0, HPL_QUEUE_URGENT, HPL_QUEUE_URGENT};
    hpl_swap swap;
    hpl_exchange exchange;
    hpl_swap_create(&swap, &pool, hpl_cyclic_axis(ROWS, 2, rank), ROWS);
    hpl_exchange_create(
        &exchange, &pool, path,
        hpl_exchange_allocate(&pool, path.channel, 0, hpl_exchange_length(ROWS, COLS)));
    /* To save memory, each row starts one element after the last. */
    const hpl_view words = hpl_pool_vector(&pool, ROWS + COLS);
    if (pool.status)
        hpl_fatal("%s", hpl_error());
    for (int64_t i = 0; i < ROWS + COLS; i++)
        *hpl_view_at(words, 0, i) = (double)(2 * i + rank + 1);
    int64_t pivots[ROWS];
    for (int64_t i = 0; i < ROWS; i++)
        pivots[i] = ROWS + i;

    hpl_swap_plan(&swap, device, HPL_QUEUE_URGENT, 0, ROWS, pivots);
    hpl_exchange_start(&exchange, &swap.groups, hpl_view_shaped(words, ROWS, COLS, 1, HPL_BY_ROWS));
    while (!hpl_exchange_advance(&exchange, INT64_MAX))
        hpl_team_help(team);
    hpl_device_drain(device);

    /* First U, which was rank 1's rows, then rank 0's. */
    int64_t wrong = 0;
    for (int64_t i = 0; i < 2 * (int64_t)ROWS; i++) {
        const double *row = hpl_view_at(exchange.buffer.device, i, 0);
        for (int64_t j = 0; j < COLS; j++)
            wrong += row[j] != (double)(2 * (i % ROWS + j) + (i < ROWS) + 1);
    }
    hpl_pool_destroy(&pool);
    hpl_nodes_destroy(&nodes);
    return wrong;
}

static bool all_arrive(void)
{
    const hpl_kernels *kernels;
    hpl_team *team;
    hpl_device *device;
    MPI_Comm pair;
    if (hpl_kernels_select(&kernels, "blas") ||
        hpl_team_create(&team, (hpl_team_options){.threads = 1, .crowded = true}) ||
        hpl_cpu_open(&device, team, kernels))
        hpl_fatal("%s", hpl_error());
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
    bool right = true;
    for (hpl_bcast_variant variant = 0; variant <= HPL_BCAST_ANY; variant++)
        right &= report("BCAST", (int)variant, broadcast(HPL_VIA_MESSAGES, variant, device));
    right &= report("a broadcast in shared memory", -1,
                    broadcast(HPL_VIA_SHARED_MEMORY, HPL_BCAST_RING, device));
    right &= report("a row exchange in messages", -1,
                    rank < 2 ? exchange_rows(HPL_VIA_MESSAGES, pair, device, team) : 0);
    right &= report("a row exchange in shared memory", -1,
                    rank < 2 ? exchange_rows(HPL_VIA_SHARED_MEMORY, pair, device, team) : 0);
    MPI_Comm_free(&pair);
    hpl_device_close(device);
    hpl_team_destroy(team);
    return right;
}

int main(int argc, char **argv)
{
    int provided, size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 3)
        hpl_fatal("this needs three ranks");
    const bool right = all_arrive();
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
