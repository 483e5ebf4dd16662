/* SPDX-License-Identifier: BSD-3-Clause */
/* The broadcast's routes and pieces. */
#include "grid/bcast.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Returns how many ranks the piece reaches from this one, itself included. */
static int reached(hpl_bcast_variant variant, int size, int rank, int from, int piece)
{
    const hpl_route route = hpl_bcast_route(variant, size, rank, piece);
    assert_int_equal(route.from, from);
    int count = 1;
    for (int i = 0; i < route.targets; i++) {
        assert_in_range(route.to[i], 1, size - 1);
        count += reached(variant, size, route.to[i], rank, piece);
    }
    return count;
}

static void every_piece_reaches_every_rank_once(void **state)
{
    (void)state;
    for (hpl_bcast_variant variant = 0; variant < HPL_BCAST_MPI; variant++)
        for (int size = 1; size < 12; size++)
            for (int piece = 0; piece < 13; piece++)
                assert_int_equal(reached(variant, size, 0, -1, piece), size);
}

static void the_variants_differ_as_their_names_say(void **state)
{
    (void)state;
    const int root_targets[] = {1, 2, 2, 3, 1, 2};
    for (hpl_bcast_variant variant = 0; variant < HPL_BCAST_MPI; variant++) {
        assert_int_equal(hpl_bcast_route(variant, 8, 0, 0).targets, root_targets[variant]);
        assert_int_equal(hpl_bcast_route(variant, 8, 1, 0).targets, variant % 2 ? 0 : 1);
    }
    for (int piece = 0; piece < 7; piece++)
        assert_int_equal(hpl_bcast_route(HPL_BCAST_LONG, 8, 0, piece).to[0], piece + 1);
}

static void no_piece_overflows_an_int(void **state)
{
    (void)state;
    int most = 1;
    for (int64_t count = 1; count < (int64_t)1 << 41; count = count * 3 / 2 + 1) {
        const hpl_bcast bcast = {.count = count, .pieces = hpl_bcast_pieces(count, 200)};
        assert_in_range(bcast.pieces, most, 32767); /* tags that any MPI has */
        most = bcast.pieces;
        assert_int_equal(hpl_bcast_offset(&bcast, bcast.pieces), count);
        assert_in_range(hpl_bcast_offset(&bcast, 1), 1, INT_MAX / sizeof(double));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_piece_reaches_every_rank_once),
        cmocka_unit_test(the_variants_differ_as_their_names_say),
        cmocka_unit_test(no_piece_overflows_an_int),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
