/* SPDX-License-Identifier: BSD-3-Clause */
/* mpirun -np 3 slow-peer
 *
 * Cases that a solve meets only when one rank falls far behind. */
#include "base/clock.h"
#include "base/error.h"
#include "comm/bcast.h"
#include "device/cpu/cpu.h"
#include "lu/swap.h"

#include <sched.h>

enum { RANKS = 3, SLOTS = 2, STEPS = 5, LENGTH = 8 };

static const double lag_s = 0.3;
static int rank;

static void require(bool holds, const char *what)
{
    if (!holds)
        hpl_fatal_with(HPL_WRONG_RESULT, "slow peer: %s", what);
}

static hpl_view start_step(hpl_bcast *bcast, int64_t step)
{
    const hpl_staged memory =
        hpl_unstaged(hpl_bcast_begin(bcast, step, (hpl_bcast_way){.root = (int)(step % RANKS)}));
    hpl_bcast_add(bcast, memory);
    if (step % RANKS == rank) {
        while (!hpl_bcast_writable(bcast))
            sched_yield();
        *hpl_view_at(memory.host, 0, 0) = (double)step;
        hpl_bcast_publish(bcast, 1);
    }
    return memory.host;
}

/* Rank 1 is slow to read step 0, whose buffer rank 0 wants for step 3. */
static void a_buffer_is_kept_for_its_last_reader(hpl_pool *pool, hpl_nodes nodes)
{
    hpl_bcast_path path = {
        .channel = hpl_channel_over(MPI_COMM_WORLD, nodes, HPL_VIA_SHARED_MEMORY),
        .device = pool->device,
        .slots = SLOTS,
        .length = LENGTH,
    };
    hpl_bcast bcasts[SLOTS];
    hpl_view panels[SLOTS];
    hpl_bcast_path_allocate(
        &path, pool,
        (hpl_columns){1, RANKS, rank, &(hpl_balance){0}, hpl_cyclic_axis(1, RANKS, rank)});
    for (int slot = 0; slot < SLOTS; slot++)
        hpl_bcast_create(&bcasts[slot], pool, &path, slot);
    require(pool->status == HPL_OK, hpl_error());

    panels[0] = start_step(&bcasts[0], 0);
    for (int64_t step = 0; step < STEPS; step++) {
        hpl_bcast *bcast = &bcasts[step % SLOTS];
        if (step + 1 < STEPS)
            panels[(step + 1) % SLOTS] = start_step(&bcasts[(step + 1) % SLOTS], step + 1);
        while (hpl_bcast_advance(bcast), !hpl_bcast_finished(bcast))
            sched_yield();
        if (rank == 1 && step == 0)
            hpl_nap(lag_s);
        require(*hpl_view_at(panels[step % SLOTS], 0, 0) == (double)step,
                "a panel was overwritten");
        if (step + path.buffers < STEPS)
            hpl_bcast_release(bcast, (int)((step + path.buffers) % RANKS));
    }
}

/* Rank 0 gets its rows from rank 1, while its own window is shut. */
static void an_exchange_ends_only_when_its_rows_have_left(hpl_pool *pool, hpl_nodes nodes,
                                                          hpl_team *team)
{
    const hpl_channel column = hpl_channel_over(MPI_COMM_WORLD, nodes, HPL_VIA_MESSAGES);
    const hpl_exchange_path path = {&column, pool->device, 99, HPL_QUEUE_URGENT, HPL_QUEUE_URGENT};
    hpl_swap swap;
    hpl_exchange exchange;
    hpl_swap_create(&swap, pool, hpl_cyclic_axis(1, RANKS, rank), 1);
    hpl_exchange_create(&exchange, pool, path,
                        hpl_exchange_allocate(pool, &column, 0, hpl_exchange_length(1, LENGTH)));
    const hpl_view row = hpl_pool_vector(pool, LENGTH);
    require(pool->status == HPL_OK, hpl_error());

    hpl_swap_plan(&swap, pool->device, HPL_QUEUE_URGENT, 0, 1, &(int64_t){1});
    hpl_exchange_start(&exchange, &swap.groups, row);
    while (rank == 0 && exchange.state < HPL_EXCHANGE_JOINING) {
        require(!hpl_exchange_advance(&exchange, 0), "an exchange ended with rows unsent");
        hpl_team_help(team);
    }
    while (!hpl_exchange_advance(&exchange, INT64_MAX))
        hpl_team_help(team);
}

/* The pivot's row is rank 1's, and rank 2 is slow to read it the first time. */
static void swapped_rows_are_kept_for_their_last_reader(hpl_pool *pool, hpl_nodes nodes,
                                                        hpl_team *team)
{
    const hpl_channel column = hpl_channel_over(MPI_COMM_WORLD, nodes, HPL_VIA_SHARED_MEMORY);
    const hpl_exchange_path path = {&column, pool->device, 100, HPL_QUEUE_URGENT, HPL_QUEUE_URGENT};
    hpl_swap swap;
    hpl_exchange exchange;
    hpl_swap_create(&swap, pool, hpl_cyclic_axis(1, RANKS, rank), 1);
    hpl_exchange_create(&exchange, pool, path,
                        hpl_exchange_allocate(pool, &column, 0, hpl_exchange_length(1, LENGTH)));
    const hpl_view row = hpl_pool_vector(pool, LENGTH);
    require(pool->status == HPL_OK, hpl_error());

    hpl_swap_plan(&swap, pool->device, HPL_QUEUE_URGENT, 0, 1, &(int64_t){1});
    for (int step = 1; step <= 2; step++) {
        *hpl_view_at(row, 0, 0) = step;
        hpl_exchange_start(&exchange, &swap.groups, row);
        while (!hpl_exchange_advance(&exchange, INT64_MAX))
            hpl_team_help(team);
        if (rank == 2 && step == 1)
            hpl_nap(lag_s);
        require(*hpl_view_at(exchange.buffer.host, 0, 0) == step, "swapped rows were overwritten");
    }
}

int main(int argc, char **argv)
{
    int provided, size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const hpl_kernels *kernels;
    hpl_team *team;
    hpl_device *device;
    if (size != RANKS)
        hpl_fatal("this needs %d ranks", RANKS);
    if (hpl_kernels_select(&kernels, "blas") ||
        hpl_team_create(&team, (hpl_team_options){.threads = 1, .crowded = true}) ||
        hpl_cpu_open(&device, team, kernels))
        hpl_fatal("%s", hpl_error());

    hpl_pool pool = {.device = device, .on_host = true};
    hpl_nodes nodes = hpl_nodes_create(MPI_COMM_WORLD, hpl_split_by_node(MPI_COMM_WORLD));
    a_buffer_is_kept_for_its_last_reader(&pool, nodes);
    an_exchange_ends_only_when_its_rows_have_left(&pool, nodes, team);
    swapped_rows_are_kept_for_their_last_reader(&pool, nodes, team);
    hpl_pool_destroy(&pool);
    hpl_nodes_destroy(&nodes);
    hpl_device_close(device);
    hpl_team_destroy(team);
    MPI_Finalize();
    return 0;
}
