/* SPDX-License-Identifier: BSD-3-Clause */
/* The decisions that matter on a node of many cores, on invented ones. */
#include "base/arith.h"
#include "device/cpu/memory.h"
#include "device/cpu/rows.h"
#include "machine/placement.h"
#include "tuning/panel_threads.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <cmocka.h>

static const hpl_panel_setting large = {.threads = 64,
                                        .on_host = true,
                                        .p = 1,
                                        .q = 1,
                                        .depth = 1,
                                        .rows = 100000,
                                        .cols = 100000,
                                        .width = 240};

/* The panel has 192 MB. */
static void panel_threads_keep_their_rows_in_cache(void **state)
{
    (void)state;
    hpl_panel_setting s = large;
    assert_int_equal(hpl_tune_panel_threads(s), 1);
    s.cache_bytes = 5e6, s.reach_bytes = 33e6;
    assert_int_equal(hpl_tune_panel_threads(s), 39);
    s.cache_bytes = 1e6;
    assert_int_equal(hpl_tune_panel_threads(s), 64);
}

/* Eight cores have 1 MB each, and share 32 MB. */
static void panel_threads_are_not_added_for_a_cache_that_they_share(void **state)
{
    (void)state;
    hpl_panel_setting s = large;
    s.cache_bytes = 5e6, s.reach_bytes = 33e6;
    s.threads = 8;
    assert_int_equal(hpl_tune_panel_threads(s), 1);
    s.threads = 16;
    assert_int_equal(hpl_tune_panel_threads(s), 16);
}

static void panel_threads_make_up_for_the_broadcast_and_the_pivots(void **state)
{
    (void)state;
    hpl_panel_setting s = large;
    s.rows = 10000, s.cols = 2000;
    const int alone = hpl_tune_panel_threads(s);
    s.q = 8;
    const int in_a_row = hpl_tune_panel_threads(s);
    s.q = 1, s.p = 8;
    assert_in_range(alone, 8, 16);
    assert_true(in_a_row > alone);
    assert_true(hpl_tune_panel_threads(s) > alone);
}

/* Rows of 1000 bytes, in stripes of 100 rows over four domains. Domain 0 takes twice as often. */
static void hand_out_rows(int64_t most, int64_t offset)
{
    enum { M = 2011, BANDS = 2, UNIT = 4, DOMAINS = 4 };
    const hpl_stripes stripes = {DOMAINS, 100000, offset * 1000, 1000};
    hpl_row_supply supply = hpl_row_supply_of(M, BANDS, UNIT, stripes);
    int taken[BANDS][M] = {0};
    bool exhausted[DOMAINS] = {0};
    int64_t near = 0;
    for (int turn = 0; supply.left > 0; turn++) {
        const int domain = turn % (DOMAINS + 1) % DOMAINS;
        const hpl_row_run run = hpl_row_supply_take(&supply, domain, most);
        const int64_t home = (run.first + offset) / 100 % DOMAINS;
        assert_true(run.first % UNIT == 0 && run.band < BANDS);
        assert_in_range(run.count, 1, hpl_max(most, UNIT));
        /* A run passes its stripe's end only by what rounds that up to a whole unit. */
        assert_int_equal((run.first + run.count - 1 + offset - offset % UNIT) / 100 % DOMAINS,
                         home);
        assert_false(exhausted[domain] && home == domain);
        exhausted[domain] |= home != domain;
        near += home == domain ? run.count : 0;
        for (int64_t i = run.first; i < run.first + run.count; i++)
            taken[run.band][i]++;
    }
    for (int i = 0; i < BANDS * M; i++)
        assert_int_equal(taken[i / M][i % M], 1);
    assert_in_range(near, BANDS * M * 8 / 10, BANDS * M - 1);
}

/* Neither the stripes nor the most that a thread asks for need be whole units. */
static void rows_go_once_and_to_their_own_domain_first(void **state)
{
    (void)state;
    for (int64_t most = 1; most < 60; most++)
        for (int64_t offset = 40; offset < 44; offset++)
            hand_out_rows(most, offset);
}

/* Whichever thread comes first, and as the trailing matrix shrinks. */
static void even_stripes_keep_rows_with_their_threads(void **state)
{
    (void)state;
    enum { GROUPS = 3, UNIT = 4 };
    for (int64_t m = 1200; m > 0; m -= 240) {
        hpl_row_supply supply = hpl_row_supply_of(m, 1, UNIT, hpl_even_stripes(m, GROUPS));
        for (int64_t turn = m / 240; supply.left > 0; turn++) {
            const int group = (int)(turn % GROUPS);
            const hpl_row_run run = hpl_row_supply_take(&supply, group, 48);
            assert_int_equal(run.first * GROUPS / m, group);
            assert_int_equal((run.first + run.count - 1) * GROUPS / m, group);
        }
    }
}

static void a_striped_buffer_is_committed_whole(void **state)
{
    (void)state;
    enum { BYTES = (64 << 20) + 5000, PAGE = 4096, PAGES = BYTES / PAGE + 1 };
    static unsigned char resident[PAGES];
    const int domains[] = {0, 1, 0};
    hpl_team *team;
    assert_int_equal(
        hpl_team_create(
            &team,
            (hpl_team_options){.threads = 3, .crowded = true, .domains = 2, .domain_of = domains}),
        0);
    assert_int_equal(hpl_stripe_bytes(team, BYTES), 2 << 20);
    assert_int_equal(hpl_stripe_bytes(team, BYTES / 2), 0);
    double *memory = hpl_host_allocate(team, BYTES);
    assert_int_equal(mincore(memory, BYTES, resident), 0);
    for (int page = 0; page < PAGES; page++)
        assert_true(resident[page] & 1);
    free(memory);
    hpl_team_destroy(team);
}

static hpl_topology invent(const char *description)
{
    hpl_topology topology;
    assert_int_equal(hpl_topology_create(&topology, description), 0);
    return topology;
}

static void threads_know_their_domain_and_their_caches(void **state)
{
    (void)state;
    hpl_topology node = invent("pack:1 numa:4 l3:2(size=33554432) l2:8(size=1048576) core:1 pu:2");
    const hpl_binding binding = {.cpus = node.allowed, .threads = 64, .pinned = true};
    int domain_of[64];
    assert_int_equal(hpl_placement_domains(&node, &binding, domain_of), 4);
    for (int thread = 0; thread < 64; thread++)
        assert_int_equal(domain_of[thread], thread / 16);
    const hpl_caches caches = hpl_topology_caches(&node, &node.allowed);
    assert_int_equal(caches.level_2, 1 << 20);
    assert_int_equal(caches.all_levels, 5 << 20);
    assert_int_equal(caches.in_reach, 33 << 20);
    hpl_topology_destroy(&node);
}

static void large_numa_nodes_get_a_rank_each(void **state)
{
    (void)state;
    const struct {
        const char *description;
        int ranks;
    } nodes[] = {
        {"pack:2 numa:4 core:16 pu:2", 8},
        {"pack:2 numa:1 core:64 pu:2", 2},
        {"pack:2 numa:4 core:2 pu:2", 2},
        {"pack:1 core:4 pu:1", 1},
    };
    for (int i = 0; i < HPL_LENGTH(nodes); i++) {
        hpl_topology node = invent(nodes[i].description);
        assert_int_equal(hpl_placement_cpu_ranks(&node, &node.allowed), nodes[i].ranks);
        hpl_topology_destroy(&node);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(panel_threads_keep_their_rows_in_cache),
        cmocka_unit_test(panel_threads_are_not_added_for_a_cache_that_they_share),
        cmocka_unit_test(panel_threads_make_up_for_the_broadcast_and_the_pivots),
        cmocka_unit_test(rows_go_once_and_to_their_own_domain_first),
        cmocka_unit_test(even_stripes_keep_rows_with_their_threads),
        cmocka_unit_test(a_striped_buffer_is_committed_whole),
        cmocka_unit_test(threads_know_their_domain_and_their_caches),
        cmocka_unit_test(large_numa_nodes_get_a_rank_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
