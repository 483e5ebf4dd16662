/* SPDX-License-Identifier: BSD-3-Clause */
#include "base/random.h"

#include "base/arith.h"

enum { CHUNK = 512 };

/* The jumps from column 0 of a row to `count` successive local columns. */
static void column_jumps(hpl_origin origin, int64_t first, int64_t count, hpl_jump *jumps)
{
    const uint64_t n = (uint64_t)origin.n;
    const uint64_t others = (uint64_t)origin.cols.nb * (uint64_t)(origin.cols.procs - 1);
    const hpl_jump next_column = hpl_random_jump(n);
    const hpl_jump next_block = hpl_random_jump(n * (others + 1));
    hpl_jump jump = hpl_random_jump(n * (uint64_t)hpl_axis_global(origin.cols, first));
    int64_t in_block = first % origin.cols.nb;

    for (int64_t j = 0; j < count; j++) {
        jumps[j] = jump;
        in_block = in_block + 1 == origin.cols.nb ? 0 : in_block + 1;
        const hpl_jump step = in_block ? next_column : next_block;
        jump = (hpl_jump){step.a * jump.a, hpl_random_next(step, jump.c)};
    }
}

void hpl_random_fill(hpl_origin origin, int64_t rows, int64_t cols, double *a, int64_t ld)
{
    const hpl_jump next_row = hpl_random_jump(1);
    hpl_jump jumps[CHUNK];

    for (int64_t first = 0; first < cols; first += CHUNK) {
        const int64_t count = hpl_min(CHUNK, cols - first);
        column_jumps(origin, origin.col + first, count, jumps);
        uint64_t state = 0;
        for (int64_t i = 0; i < rows; i++) {
            if (i == 0 || (origin.row + i) % origin.rows.nb == 0)
                state = hpl_random_state(origin.n, hpl_axis_global(origin.rows, origin.row + i), 0);
            double *row = a + i * ld + first;
            for (int64_t j = 0; j < count; j++)
                row[j] = hpl_random_value(hpl_random_next(jumps[j], state));
            state = hpl_random_next(next_row, state);
        }
    }
}
