/* SPDX-License-Identifier: BSD-3-Clause */
#include "xhpl/settings.h"

#include "base/arith.h"

#define AT(member) offsetof(xhpl_settings, member)

enum { THREADS_MAX = 4096 };

static const char *const devices[] = {
    [HPL_DEVICE_AUTO] = "auto", [HPL_DEVICE_CPU] = "cpu", [HPL_DEVICE_CUDA] = "cuda", NULL};
static const char *const bindings[] = {
    [HPL_BIND_AUTO] = "auto", [HPL_BIND_KEEP] = "keep", [HPL_BIND_SOCKET] = "socket", NULL};
static const char *const kernels[] = {"auto", "blas", "avx2", "avx512", NULL};

static const hpl_option options[] = {
    {"N", HPL_OPTION_LIST, AT(overrides.n), .least = 0, .most = HPL_N_MAX,
     .help = "orders of the matrix"},
    {"nb", HPL_OPTION_LIST, AT(overrides.nb), .least = 1, .most = INT_MAX, .help = "block sizes"},
    {"P", HPL_OPTION_LIST, AT(overrides.p), .least = 1, .most = INT_MAX,
     .help = "rows of each process grid"},
    {"Q", HPL_OPTION_LIST, AT(overrides.q), .least = 1, .most = INT_MAX,
     .help = "columns of each process grid, paired with -P"},
    {"device", HPL_OPTION_CHOICE, AT(device), .choices = devices,
     .help = "what updates the matrix; auto takes a GPU if it can, else the CPU"},
    {"threads", HPL_OPTION_INT, AT(threads), .least = 0, .most = THREADS_MAX,
     .help = "CPU threads per rank; 0 follows OMP_NUM_THREADS, else the rank's cores"},
    {"strip", HPL_OPTION_INT, AT(overrides.strip), .least = 0, .most = INT_MAX,
     .help = "columns of a panel that the CPU factors at a time; 0 chooses"},
    {"bind", HPL_OPTION_CHOICE, AT(bind), .choices = bindings,
     .help = "widen only a launcher's default binding, keep any, or bind per socket"},
    {"kernel", HPL_OPTION_CHOICE, AT(kernel), .choices = kernels,
     .help = "the CPU's multiply kernel; auto takes the one that measures faster"},
    {"dry-run", HPL_OPTION_FLAG, AT(dry_run),
     .help = "print the tests, ranks and memory that the run needs, and stop"},
    {"print-ranks", HPL_OPTION_FLAG, AT(print_ranks),
     .help = "print how many ranks the grids need, or else suit this node, and stop"},
    {"json", HPL_OPTION_PATH, AT(json), .help = "append one line of JSON for each test"},
    {"profile", HPL_OPTION_FLAG, AT(profile),
     .help = "print each test's time by phase, and its share of DGEMM's rate"},
    {"trace", HPL_OPTION_PATH, AT(trace), .help = "write a timeline of all ranks for Perfetto"},
};

const hpl_program xhpl_program = {
    .name = "xhpl",
    .operand = "FILE",
    .about = "Runs the Linpack benchmark's tests in FILE, by default ./HPL.dat. -N, --nb, -P\n"
             "and -Q override the file, and need none. With no file and no -N, it runs one\n"
             "problem of about ten seconds. Start it with mpirun, srun or run_linpack.",
    .notes = "Exit status: 0 all well; 1 bad input or usage; 2 a residual check failed;\n"
             "3 a test was skipped or a resource failed.",
    .options = options,
    .count = HPL_LENGTH(options),
};

hpl_job_options xhpl_job_options(const xhpl_settings *settings)
{
    return (hpl_job_options){
        .device = settings->device,
        .bind = settings->bind,
        .threads = settings->threads,
        .kernel = kernels[settings->kernel],
        .plan_only = settings->dry_run,
    };
}
