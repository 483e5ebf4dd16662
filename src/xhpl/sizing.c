/* SPDX-License-Identifier: BSD-3-Clause */
#include "xhpl/sizing.h"

#include "base/error.h"

#include <math.h>

enum { FIRST_N = 500, ROUND_N = 100 };

/* A trial of this share of the wanted time runs near enough to the final rate. */
static const double trial_share = 0.08;
/* Of the largest N that fits. It takes about 80% of the free memory. */
static const double memory_share = 0.9;

static hpl_test set_n(hpl_plan *plan, const hpl_job *job, double n)
{
    hpl_list_set_one(&plan->n, (int)fmax(floor(n / ROUND_N) * ROUND_N, ROUND_N));
    if (plan->nb_follows_n)
        hpl_plan_choose_nb(plan, job->all_on_host);
    return hpl_plan_test(plan, 0);
}

/* Asks for more than any machine has, to learn what would fit. */
static double memory_limit(hpl_plan *plan, const hpl_job *job)
{
    const hpl_test test = set_n(plan, job, HPL_N_MAX);
    int64_t largest_n = HPL_N_MAX;
    hpl_job_check_memory(job, &test.params, test.p, test.q, test.column_major, &largest_n);
    return memory_share * (double)largest_n;
}

static int time_solve(const hpl_test *test, const hpl_job *job, const hpl_grid *grid,
                      double *seconds)
{
    hpl_lu_result result = {0};
    int err = HPL_OK;
    if (grid->member) {
        hpl_lu *lu = NULL;
        err = hpl_lu_create(&lu, &test->params, grid, job->engine);
        if (!err)
            err = hpl_lu_solve(lu, (hpl_lu_observer){0}, &result);
        hpl_lu_destroy(lu);
    }
    if (test->p * test->q < job->size)
        hpl_job_rest(job);
    *seconds = result.seconds;
    MPI_Bcast(seconds, 1, MPI_DOUBLE, 0, job->comm);
    return hpl_agree(job->comm, err);
}

int xhpl_size_problem(hpl_plan *plan, const hpl_job *job, double seconds)
{
    const double limit = memory_limit(plan, job);
    hpl_grid grid;
    hpl_grid_create(&grid, job->comm, plan->p.values[0], plan->q.values[0], plan->column_major);

    double n = FIRST_N;
    int err = HPL_OK;
    for (bool trusted = false; !trusted && !err && n < limit;) {
        const hpl_test test = set_n(plan, job, n);
        double taken;
        err = time_solve(&test, job, &grid, &taken);
        trusted = taken >= trial_share * seconds;
        const double to_goal = cbrt(seconds / taken);
        const double to_trial = fmin(fmax(to_goal * cbrt(1.5 * trial_share), 1.2), 2);
        n = (double)test.params.n * (trusted ? to_goal : to_trial);
    }
    hpl_grid_destroy(&grid);
    set_n(plan, job, fmin(n, limit));
    return err;
}
