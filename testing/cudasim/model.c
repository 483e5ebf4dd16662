/* SPDX-License-Identifier: BSD-3-Clause */
/* hpl-model: one solve in paced mode, and where the modelled card's time went. */
#include "paced.h"

#include "base/arith.h"
#include "base/error.h"
#include "device/cuda/cuda_device.h"
#include "input/options.h"
#include "lu/lu.h"

#include <limits.h>
#include <string.h>

typedef struct {
    int n, nb, p, strip, depth, bcast, priority, panel_gflops;
    bool no_header;
} settings;

#define AT(member) offsetof(settings, member)

static const char *const priorities[] = {"at-once", "between-kernels", NULL};

static const hpl_option options[] = {
    {"N", HPL_OPTION_INT, AT(n), .least = 1, .most = 1 << 20, .help = "order of the matrix"},
    {"nb", HPL_OPTION_INT, AT(nb), .least = 0, .most = 4096, .help = "block size; 0 chooses"},
    {"P", HPL_OPTION_INT, AT(p), .least = 1, .most = INT_MAX,
     .help = "rows of the grid, which all ranks fill"},
    {"strip", HPL_OPTION_INT, AT(strip), .least = 0, .most = INT_MAX,
     .help = "strip width; 0 chooses"},
    {"depth", HPL_OPTION_INT, AT(depth), .least = 0, .most = INT_MAX, .help = "look-ahead depth"},
    {"bcast", HPL_OPTION_INT, AT(bcast), .least = 0, .most = 6, .help = "BCAST, as in HPL.dat"},
    {"priority", HPL_OPTION_CHOICE, AT(priority), .choices = priorities,
     .help = "when urgent work gets onto the card"},
    {"panel-gflops", HPL_OPTION_INT, AT(panel_gflops), .least = 1, .most = INT_MAX,
     .help = "the CPU's rate on a strip"},
    {"no-header", HPL_OPTION_FLAG, AT(no_header), .help = "print only the line of figures"},
};

static const hpl_program program = {
    .name = "hpl-model",
    .about = "Runs the solver's schedule on a virtual clock, with a modelled H100 for each rank.",
    .notes = "Nothing that it prints is a measurement.",
    .options = options,
    .count = HPL_LENGTH(options),
};

static void require(int status)
{
    if (status)
        hpl_fatal("%s: %s", program.name, hpl_error());
}

static void print_header(void)
{
    printf("Modelled, not measured: H100s with DGEMM at %.1f Tflop/s, a CPU panel at %.0f Gflop/s "
           "by formula\n%65s%s\n%-9s%-5s%7s %5s %-16s%8s %8s%6s%7s%7s%7s%7s%7s%7s\n",
           PACED_DGEMM_FLOPS / 1e12, paced.panel_flops / 1e9, "", "% of the card's time", "",
           "grid", "N", "NB", "priority", "seconds", "of DGEMM", "", "bulk", "urgent", "trsm",
           "moves", "gaps", "idle");
}

/* Collective. */
static void report(const settings *s, hpl_place place, double seconds)
{
    const double cards = place.p * place.q;
    MPI_Allreduce(MPI_IN_PLACE, paced.busy, PACED_USES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (place.row > 0 || place.col > 0)
        return;
    if (!s->no_header)
        print_header();
    printf("modelled %dx%d  %7d %5d %-16s%8.3f %7.1f%%%6s", place.p, place.q, s->n, s->nb,
           priorities[s->priority], seconds,
           100 * hpl_lu_flops(s->n) / seconds / (cards * PACED_DGEMM_FLOPS), "");
    double idle = 100;
    for (paced_use use = 0; use < PACED_USES; use++) {
        const double percent = 100 * paced.busy[use] / (cards * seconds);
        printf("%7.1f", percent);
        idle -= percent;
    }
    printf("%7.1f\n", idle);
}

static double solve(const settings *s, const hpl_grid *grid)
{
    hpl_engine engine = {0};
    hpl_gpu gpu;
    int count = 0;
    require(hpl_team_create(&engine.team, (hpl_team_options){.threads = 1}));
    require(hpl_kernels_select(&engine.kernels, "blas"));
    require(hpl_cuda_list(&gpu, 1, &count));
    require(hpl_cuda_open(&engine.device, &gpu));

    const hpl_lu_params params = {.n = s->n,
                                  .nb = s->nb,
                                  .pfact = HPL_RIGHT,
                                  .rfact = HPL_CROUT,
                                  .nbmin = 4,
                                  .ndiv = 2,
                                  .bcast = s->bcast,
                                  .depth = s->depth,
                                  .strip = s->strip};
    hpl_lu *lu = NULL;
    hpl_lu_result result;
    require(hpl_lu_create(&lu, &params, grid, engine));
    memset(paced.busy, 0, sizeof paced.busy);
    require(hpl_lu_solve(lu, (hpl_lu_observer){0}, &result));

    hpl_lu_destroy(lu);
    hpl_device_close(engine.device);
    hpl_team_destroy(engine.team);
    return result.seconds;
}

int main(int argc, char **argv)
{
    settings s = {
        .n = 92160, .p = 1, .depth = 1, .bcast = 1, .panel_gflops = PACED_PANEL_FLOPS / 1e9};
    const char *operand = NULL;
    hpl_options_answer(&program, argc, argv);
    require(hpl_options_parse(&program, argc, argv, &s, &operand));
    s.nb = s.nb ? s.nb : (int)hpl_lu_default_nb(s.n, false);
    paced.between_kernels = s.priority == 1;
    paced.panel_flops = 1e9 * s.panel_gflops;

    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks % s.p)
        require(hpl_fail(HPL_BAD_INPUT, "%d ranks do not fill %d rows", ranks, s.p));
    paced_network_open();
    hpl_grid grid;
    hpl_grid_create(&grid, MPI_COMM_WORLD, s.p, ranks / s.p, false);
    report(&s, grid.place, solve(&s, &grid));
    hpl_grid_destroy(&grid);
    paced_network_close();
    MPI_Finalize();
    return 0;
}
