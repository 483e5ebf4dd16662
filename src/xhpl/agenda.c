/* SPDX-License-Identifier: BSD-3-Clause */
#include "xhpl/agenda.h"

#include "input/dat.h"
#include "report/classic.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

static int check_ranks(const hpl_plan *plan, int ranks)
{
    if (hpl_plan_ranks(plan) <= ranks)
        return HPL_OK;
    const int grid = hpl_plan_largest_grid(plan);
    return hpl_fail(HPL_BAD_INPUT,
                    "Need at least %" PRId64 " processes for these tests: the %d x %d grid needs "
                    "them, and %s has %d",
                    hpl_plan_ranks(plan), plan->p.values[grid], plan->q.values[grid],
                    plan->regime.each_node ? "the smallest node" : "this job", ranks);
}

static int check_options(const xhpl_settings *settings)
{
    if (settings->overrides.regime.each_node && (settings->profile || settings->trace))
        return hpl_fail(HPL_BAD_INPUT,
                        "--each-node does not go with --profile or --trace; use them on one node");
    return HPL_OK;
}

/* Leaves settings->file NULL if there is none. A dangling link counts as a file, to be refused. */
static int read_agenda(xhpl_agenda *a, xhpl_settings *settings, int ranks)
{
    a->instruments =
        (xhpl_instruments){settings->profile, settings->trace != NULL, settings->progress};
    a->dry_run = settings->dry_run;
    a->print_ranks = settings->print_ranks;
    if (a->print_ranks)
        ranks = hpl_job_natural_ranks(settings->job.device);

    struct stat status;
    if (!settings->file && (lstat("HPL.dat", &status) == 0 || errno != ENOENT))
        settings->file = "HPL.dat";
    hpl_plan_default(&a->plan);
    int err = settings->file ? hpl_dat_read(&a->plan, settings->file, stderr) : HPL_OK;
    if (!err)
        err = hpl_plan_override(&a->plan, &settings->overrides, ranks);
    if (!err && a->print_ranks)
        printf("%" PRId64 "\n", hpl_plan_ranks(&a->plan));
    else if (!err && !a->dry_run)
        err = check_ranks(&a->plan, ranks);

    if (hpl_complain(err) && settings->file)
        hpl_print_error(stderr, 0, "Illegal input in file %s. Exiting ...", settings->file);
    else if (err)
        hpl_print_error(stderr, 0, "Illegal input in the options. Exiting ...");
    return err;
}

int xhpl_share_agenda(xhpl_agenda *a, xhpl_settings *settings)
{
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool each_node = settings->overrides.regime.each_node;
    MPI_Bcast(&each_node, 1, MPI_C_BOOL, 0, MPI_COMM_WORLD);
    if (each_node)
        ranks = hpl_job_smallest_node(MPI_COMM_WORLD);
    int err = hpl_world_rank() == 0 ? hpl_complain(check_options(settings)) : HPL_OK;
    if (!err && hpl_world_rank() == 0)
        err = read_agenda(a, settings, ranks);
    MPI_Bcast(&err, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(a, sizeof *a, MPI_BYTE, 0, MPI_COMM_WORLD);
    settings->dry_run = settings->job.plan_only = a->dry_run;
    return err;
}

const char *xhpl_source(const xhpl_settings *settings)
{
    static char text[PATH_MAX + 256];
    const hpl_overrides *given = &settings->overrides;
    const bool any = given->n.count || given->nb.count || given->p.count || given->q.count;
    const char *sizing = settings->dry_run
                             ? "; N is a stand-in, as a real run sizes it for about ten seconds"
                             : "; N is sized for about ten seconds";
    snprintf(text, sizeof text, "%s%s%s%s%s%s%s",
             settings->file ? settings->file : "no HPL.dat here, so defaults",
             any ? "; options or variables set" : "", given->n.count ? " N" : "",
             given->nb.count ? " NB" : "", given->p.count ? " P" : "", given->q.count ? " Q" : "",
             settings->file || given->n.count ? "" : sizing);
    return text;
}
