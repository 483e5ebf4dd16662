/* SPDX-License-Identifier: BSD-3-Clause */
/* xhpl: reads the plan, sets up the job, runs the tests and reports them. */
#include "input/dat.h"
#include "report/classic.h"
#include "xhpl/settings.h"
#include "xhpl/sizing.h"
#include "xhpl/sweep.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* With no N given: how long the run should take, and the N that a dry run shows in its place. */
enum { DEFAULT_SECONDS = 10, STAND_IN_N = 10000 };

/* What rank 0 decides for all. */
typedef struct {
    hpl_plan plan;
    xhpl_instruments instruments;
    bool dry_run, print_ranks;
} agenda;

/* Kept here since any thread may need it, and only the main one may ask MPI. */
static int world_rank;

static void abort_job(const char *message)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    hpl_print_error(stderr, world_rank, "rank %d on %s: %s", world_rank, host, message);
    MPI_Abort(MPI_COMM_WORLD, HPL_NO_RESOURCE);
}

/* Every rank passes the same status, and rank 0 has its message. */
static int complain(int err)
{
    if (err && world_rank == 0)
        hpl_print_error(stderr, 0, "%s", hpl_error());
    return err;
}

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
        ranks = hpl_job_natural_ranks(settings->device);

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

    if (complain(err) && settings->file)
        hpl_print_error(stderr, 0, "Illegal input in file %s. Exiting ...", settings->file);
    else if (err)
        hpl_print_error(stderr, 0, "Illegal input in the options. Exiting ...");
    return err;
}

static int share_agenda(agenda *a, xhpl_settings *settings)
{
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int err = world_rank == 0 ? read_agenda(a, settings, ranks) : HPL_OK;
    MPI_Bcast(&err, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(a, sizeof *a, MPI_BYTE, 0, MPI_COMM_WORLD);
    settings->dry_run = a->dry_run;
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

/* Fills in the N and NB that a run without a file may lack. */
static int complete_plan(agenda *a, const hpl_job *job)
{
    hpl_plan *plan = &a->plan;
    const bool unsized = plan->n.count == 0;
    if (unsized)
        hpl_list_set_one(&plan->n, STAND_IN_N);
    if (plan->nb.count == 0)
        hpl_plan_choose_nb(plan, job->all_on_host);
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
    complain(err);
    const int closed = hpl_report_close(&report);
    if (!err)
        err = closed ? complain(closed) : status_of(&report);
    return err;
}

static int dry_run(agenda *a, const xhpl_settings *settings, const hpl_job *job)
{
    int err = complete_plan(a, job);
    if (!err && job->rank == 0)
        err = hpl_report_dry_run(&a->plan, job, source_of(settings));
    return complain(err);
}

/* Rank 0's status is the job's. */
static int run(int argc, char **argv)
{
    static xhpl_settings settings;
    static agenda a;
    int err = hpl_options_parse(&xhpl_program, argc, argv, &settings, &settings.file);
    err = complain(hpl_agree(MPI_COMM_WORLD, err));
    if (!err)
        err = share_agenda(&a, &settings);
    if (err || a.print_ranks)
        return err;

    hpl_job job = {0};
    const hpl_job_options options = xhpl_job_options(&settings);
    err = complain(hpl_job_create(&job, MPI_COMM_WORLD, &options));
    if (!err)
        err = a.dry_run ? dry_run(&a, &settings, &job) : benchmark(&a, &settings, &job);
    hpl_job_destroy(&job);
    return err;
}

int main(int argc, char **argv)
{
    hpl_options_answer(&xhpl_program, argc, argv);

    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    hpl_on_fatal(abort_job);
    /* A closed pipe or a file size limit is then a write error, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    int status = run(argc, argv);
    MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
