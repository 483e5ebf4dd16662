/* SPDX-License-Identifier: BSD-3-Clause */
/* xhpl: reads the plan, sets up the job, runs the tests and reports them. */
#include "input/dat.h"
#include "report/classic.h"
#include "xhpl/settings.h"
#include "xhpl/sizing.h"
#include "xhpl/sweep.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

/* With no N given: how long the run should take, and the N that a dry run shows in its place. */
enum { DEFAULT_SECONDS = 10, STAND_IN_N = 10000 };

/* What rank 0 decides for all. */
typedef struct {
    hpl_plan plan;
    xhpl_instruments instruments;
    bool dry_run, print_ranks;
} agenda;

static int check_ranks(const hpl_plan *plan, int ranks)
{
    if (hpl_plan_ranks(plan) <= ranks)
        return HPL_OK;
    const int grid = hpl_plan_largest_grid(plan);
    return hpl_fail(HPL_BAD_INPUT,
                    "Need at least %" PRId64 " processes for these tests: the %d x %d grid needs "
                    "them, and this job has %d",
                    hpl_plan_ranks(plan), plan->p.values[grid], plan->q.values[grid], ranks);
}

/* Leaves settings->file NULL if there is none. A dangling link counts as a file, to be refused. */
static int read_agenda(agenda *a, xhpl_settings *settings, int ranks)
{
    a->instruments = (xhpl_instruments){settings->profile, settings->trace != NULL};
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

static int share_agenda(agenda *a, xhpl_settings *settings)
{
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int err = hpl_world_rank() == 0 ? read_agenda(a, settings, ranks) : HPL_OK;
    MPI_Bcast(&err, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(a, sizeof *a, MPI_BYTE, 0, MPI_COMM_WORLD);
    settings->dry_run = settings->job.plan_only = a->dry_run;
    return err;
}

/* Where the plan came from, for the preamble. A forgotten variable would show here. */
static const char *source_of(const xhpl_settings *settings)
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

/* Fills in the job's terms, and the N and NB that a run without a file may lack. */
static int complete_plan(agenda *a, const hpl_job *job)
{
    hpl_plan *plan = &a->plan;
    plan->offload = job->offload;
    const bool unsized = plan->n.count == 0;
    if (unsized)
        hpl_list_set_one(&plan->n, STAND_IN_N);
    if (plan->nb.count == 0)
        hpl_plan_choose_nb(plan, job);
    if (!unsized || a->dry_run)
        return HPL_OK;
    if (job->rank == 0)
        fputs("No HPL.dat here: sizing one problem of about ten seconds for this machine.\n",
              stderr);
    return xhpl_size_problem(plan, job, DEFAULT_SECONDS);
}

/* A wrong result is worse news than a missing one. */
static int status_of(const hpl_report *report)
{
    if (report->counts[HPL_FAILED])
        return HPL_WRONG_RESULT;
    return report->counts[HPL_SKIPPED] ? HPL_NO_RESOURCE : HPL_OK;
}

static int benchmark(agenda *a, const xhpl_settings *settings, const hpl_job *job)
{
    const bool writer = job->rank == 0;
    const hpl_report_paths paths = {settings->file, settings->json, settings->trace};
    hpl_report report = {0};
    int err =
        hpl_agree(job->comm, writer ? hpl_report_open(&report, &a->plan, job, paths) : HPL_OK);
    if (!err)
        err = complete_plan(a, job);
    if (!err)
        err =
            hpl_agree(job->comm, writer ? hpl_report_begin(&report, source_of(settings)) : HPL_OK);
    if (!err)
        err = xhpl_sweep(&a->plan, job, a->instruments, &report);
    if (!err && writer)
        err = hpl_report_end(&report);
    hpl_complain(err);
    const int closed = hpl_report_close(&report);
    if (!err)
        err = closed ? hpl_complain(closed) : status_of(&report);
    return err;
}

static int dry_run(agenda *a, const xhpl_settings *settings, const hpl_job *job)
{
    int err = complete_plan(a, job);
    if (!err && job->rank == 0)
        err = hpl_report_dry_run(&a->plan, job, source_of(settings));
    return hpl_complain(err);
}

static int run(void *context)
{
    xhpl_settings *settings = context;
    static agenda a;
    int err = share_agenda(&a, settings);
    if (err || a.print_ranks)
        return err;

    hpl_job job = {0};
    err = hpl_complain(hpl_job_create(&job, MPI_COMM_WORLD, &settings->job));
    if (!err)
        err = a.dry_run ? dry_run(&a, settings, &job) : benchmark(&a, settings, &job);
    hpl_job_destroy(&job);
    return err;
}

int main(int argc, char **argv)
{
    static xhpl_settings settings = {.job = HPL_JOB_DEFAULTS};
    return hpl_program_main(&xhpl_program, argc, argv, &settings, &settings.file, run);
}
