/* SPDX-License-Identifier: BSD-3-Clause */
#include "program/program.h"

#include "base/arith.h"
#include "report/classic.h"

#include <signal.h>
#include <unistd.h>

#define AT(member) offsetof(hpl_job_options, member)

enum { THREADS_MAX = 4096 };

static const char *const devices[] = {
    [HPL_DEVICE_AUTO] = "auto", [HPL_DEVICE_CPU] = "cpu", [HPL_DEVICE_CUDA] = "cuda", NULL};
static const char *const bindings[] = {
    [HPL_BIND_AUTO] = "auto", [HPL_BIND_KEEP] = "keep", [HPL_BIND_SOCKET] = "socket", NULL};
static const char *const kernels[] = {"auto", "blas", "avx2", "avx512", NULL};
static const char *const switches[] = {
    [HPL_GPU_AWARE_AUTO] = "auto", [HPL_GPU_AWARE_ON] = "on", [HPL_GPU_AWARE_OFF] = "off", NULL};

static const hpl_option job_options[] = {
    {"device", HPL_OPTION_CHOICE, AT(device), .choices = devices,
     .help = "what updates the matrix; auto takes a GPU if it can, else the CPU"},
    {"threads", HPL_OPTION_INT, AT(threads), .least = 0, .most = THREADS_MAX,
     .help = "CPU threads per rank; 0 follows OMP_NUM_THREADS, else the rank's cores"},
    {"bind", HPL_OPTION_CHOICE, AT(bind), .choices = bindings,
     .help = "widen only a launcher's default binding, keep any, or bind per socket"},
    {"kernel", HPL_OPTION_WORD, AT(kernel), .choices = kernels,
     .help = "the CPU's multiply kernel; auto takes the one that measures faster"},
    {"gpu-memory", HPL_OPTION_SIZE, AT(gpu_memory),
     .help = "the most that a rank allocates on its GPU, such as 40G; the rest streams"},
    {"cpu-share", HPL_OPTION_SHARE, AT(cpu_share),
     .help = "the part of the update that the CPU does beside a GPU; auto follows rates"},
    {"gpu-aware-mpi", HPL_OPTION_CHOICE, AT(gpu_aware), .choices = switches,
     .help = "hand device memory to MPI; auto does if every rank's library can take it"},
    {"interleave", HPL_OPTION_FLAG, AT(interleave),
     .help = "spread host memory over all NUMA nodes, not only over the rank's own"},
};

const hpl_option_table hpl_job_option_table = {job_options, HPL_LENGTH(job_options)};

/* Kept here since only the main thread may ask MPI. */
static int world_rank;

int hpl_world_rank(void)
{
    return world_rank;
}

static void abort_job(const char *message)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    hpl_print_error(stderr, world_rank, "rank %d on %s: %s", world_rank, host, message);
    MPI_Abort(MPI_COMM_WORLD, HPL_NO_RESOURCE);
}

int hpl_complain(int status)
{
    if (status && world_rank == 0)
        hpl_print_error(stderr, 0, "%s", hpl_error());
    return status;
}

int hpl_program_main(const hpl_program *program, int argc, char **argv, void *settings,
                     const char **operand, int (*run)(void *settings))
{
    hpl_options_answer(program, argc, argv);

    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    hpl_on_fatal(abort_job);
    /* A closed pipe or a file size limit is then a write error, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    int status = hpl_options_parse(program, argc, argv, settings, operand);
    status = hpl_complain(hpl_agree(MPI_COMM_WORLD, status));
    if (!status)
        status = run(settings);
    MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
