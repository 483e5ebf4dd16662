/* SPDX-License-Identifier: BSD-3-Clause */
/* The host in paced mode. The linker's --wrap sends the product's calls here. */
#include "paced.h"

#include "base/arith.h"
#include "lu/strip.h"

#include <math.h>
#include <sys/mman.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void *__real_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset);

/* Hardly any of the matrix is touched, so it may be larger than this host's memory. */
void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset)
{
    return __real_mmap(address, bytes, protection, flags | MAP_NORESERVE, file, offset);
}

double __wrap_hpl_now(void)
{
    return paced.now;
}

/* A polling loop gets two more passes to act on what it has seen. After that nothing can change
 * until an operation or a message ends, so the clock jumps there. */
static void idle(void *unused)
{
    static double since;
    static int passes;
    (void)unused;
    passes = paced.now > since ? 0 : passes + 1;
    since = paced.now;
    if (passes < 2)
        return;
    const double wake = paced_network_wait(paced_next_end());
    if (isinf(wake))
        sim_fail("deadlock: the host waits, and nothing is under way");
    paced_run_until(wake);
}

void __wrap_hpl_team_help(hpl_team *team)
{
    idle(team);
}

static void wait_for_peer(void *context)
{
    const hpl_poll *poll = context;
    if (poll->call)
        poll->call(poll->context);
    idle(NULL);
}

/* In a random matrix every row that is left is as likely as another to hold the pivot. */
static int64_t random_pivot(int64_t n, int64_t column)
{
    const uint64_t draw = hpl_random_state(0, column, 0) >> 16;
    return column + (int64_t)(draw % (uint64_t)hpl_max(n - column, 1));
}

/* Charges for the arithmetic and does none. Like the real one, it agrees on each pivot with the
 * process column, and lets the solver advance only after each group of NBMIN columns. */
void __wrap_hpl_strip_factor(hpl_strip_solver *solver, const hpl_strip *strip)
{
    const int64_t width = strip->a.cols;
    const double column_flops = (double)((strip->a.rows - strip->own_row) * width);
    paced.factoring = true;
    paced_run_until(paced.now + PACED_ROUND_TRIP_S);
    for (int64_t j = 0; j < width; j++) {
        paced_run_until(paced.now + column_flops / paced.panel_flops + PACED_PIVOT_S);
        if (strip->rows.procs > 1)
            hpl_pivot_agree(solver->comm, width, solver->candidate, solver->spare,
                            (hpl_poll){wait_for_peer, &solver->poll});
        strip->pivots[j] = random_pivot(solver->params.n, strip->first + j);
        if ((j + 1) % solver->params.nbmin == 0 && solver->poll.call)
            solver->poll.call(solver->poll.context);
    }
    paced.factoring = false;
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
