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
        hpl_plan_choose_nb(plan, job);
    return hpl_plan_test(plan, 0);
}

/* Asks for more than any machine has, to learn what would fit. */
static double memory_limit(hpl_plan *plan, const hpl_job *job)
{
    hpl_test test = set_n(plan, job, HPL_N_MAX);
    hpl_room room = {.n = HPL_N_MAX};
    hpl_job_check_memory(job, &test, &room);
    return memory_share * (double)room.n;
}

/* The time of a test, in some unit. It grows faster than the work once columns must stream. */
static double cost(const hpl_test *test, const hpl_job *job)
{
    const hpl_lu_params *params = &test->params;
    if (job->all_on_host)
        return hpl_lu_flops(params->n);
    const hpl_footprint first =
        hpl_lu_footprint(params, (hpl_place){test->p, test->q, 0, 0}, false);
    const double host_part = first.matrix_host / (first.matrix_host + first.matrix_device);
    return hpl_lu_flops(params->n) * hpl_offload_slowdown(&params->offload, params->nb, host_part);
}

/* The N that takes `factor` times as long as this test. */
static double scale(hpl_plan *plan, const hpl_job *job, const hpl_test *test, double factor)
{
    const double allowed = factor * cost(test, job);
    double n = (double)test->params.n * cbrt(factor);
    while (n > (double)test->params.n) {
        const hpl_test larger = set_n(plan, job, n);
        if (cost(&larger, job) <= allowed)
            break;
        n *= 0.99;
    }
    return n;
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
        /* Noise only ever slows a trial, so one that would decide is run twice. */
        if (!err && taken >= trial_share * seconds) {
            const double first = taken;
            err = time_solve(&test, job, &grid, &taken);
            taken = fmin(first, taken);
        }
        trusted = taken >= trial_share * seconds;
        const double to_trial = fmin(fmax(1.5 * trial_share * seconds / taken, 1.7), 8);
        n = scale(plan, job, &test, trusted ? seconds / taken : to_trial);
        if (!trusted)
            n = fmax(n, (double)test.params.n + ROUND_N);
    }
    hpl_grid_destroy(&grid);
    set_n(plan, job, fmin(n, limit));
    return err;
}
