/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/preamble.h"

#include "base/arith.h"
#include "device/cuda/cuda_device.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* No topic takes more lines than this, however large the job. */
enum { LINES_MAX = 16, TEXT_MAX = 512 };

/* Writes what there is to say of a rank on some topic, which may be nothing. */
typedef void topic(const hpl_rank_info *rank, char text[TEXT_MAX]);

/* The ranks of which the same is said. */
typedef struct {
    char text[TEXT_MAX];
    int first, count;
} group;

static void resources(const hpl_rank_info *rank, char text[TEXT_MAX])
{
    snprintf(text, TEXT_MAX, "cores %s, NUMA node %s, %d thread%s, %s", rank->cpus, rank->numa,
             rank->threads, rank->threads == 1 ? "" : "s", rank->device);
}

static void binding(const hpl_rank_info *rank, char text[TEXT_MAX])
{
    snprintf(text, TEXT_MAX, "%s", rank->binding);
}

static void fallback(const hpl_rank_info *rank, char text[TEXT_MAX])
{
    snprintf(text, TEXT_MAX, "%s%s", *rank->fallback ? "using the CPU: " : "", rank->fallback);
}

static void print_group(FILE *out, const char *label, const group *g, const hpl_job *job)
{
    fprintf(out, "%-7s: ", label);
    if (g->count < job->size || job->size > LINES_MAX) {
        fprintf(out, "rank %d on %s", g->first, job->ranks[g->first].host);
        if (g->count > 1)
            fprintf(out, " and %d more", g->count - 1);
        fputs(": ", out);
    }
    fprintf(out, "%s\n", g->text);
}

static void print_folded(FILE *out, const char *label, topic *describe, const hpl_job *job)
{
    group groups[LINES_MAX + 1];
    int count = 0;
    int others = 0;
    for (int rank = 0; rank < job->size; rank++) {
        groups[count] = (group){.first = rank};
        describe(&job->ranks[rank], groups[count].text);
        if (!*groups[count].text)
            continue;
        int match = 0;
        while (strcmp(groups[match].text, groups[count].text) != 0)
            match++;
        groups[match].count++;
        if (match == LINES_MAX)
            others++;
        else if (match == count)
            count++;
    }
    for (int i = 0; i < count; i++)
        print_group(out, label, &groups[i], job);
    if (others)
        fprintf(out, "%-7s: and %d more ranks, unlike these\n", label, others);
}

static void print_ranks(FILE *out, const hpl_job *job)
{
    if (job->size > LINES_MAX) {
        print_folded(out, "Ranks", resources, job);
        return;
    }
    for (int rank = 0; rank < job->size; rank++) {
        char text[TEXT_MAX];
        resources(&job->ranks[rank], text);
        fprintf(out, "Rank %-2d: %s, %s\n", rank, job->ranks[rank].host, text);
    }
}

const char *hpl_mpi_describe(void)
{
    static char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(text, &length);
    text[strcspn(text, ",\n")] = '\0';
    for (char *tab = strchr(text, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
    return text;
}

void hpl_print_resources(FILE *out, const hpl_job *job)
{
    fprintf(out, "BLAS   : %s\n", hpl_blas_describe());
    fprintf(out, "MPI    : %s, %d rank%s\n", hpl_mpi_describe(), job->size,
            job->size == 1 ? "" : "s");
    if (*hpl_cuda_versions())
        fprintf(out, "CUDA   : %s\n", hpl_cuda_versions());
    print_ranks(out, job);
    print_folded(out, "Binding", binding, job);
    print_folded(out, "Device", fallback, job);
}

void hpl_print_job(FILE *out, const hpl_job *job, const hpl_plan *plan, const char *source)
{
    fprintf(out, "Input  : %s\n", source);
    if (plan->nb_follows_n && plan->n.count > 1)
        fputs("Note   : each N runs once, with the NB below it.\n", out);
    fputs("Note   : SWAP, its threshold, L1, U, EQUIL and ALIGN have no effect here.\n", out);
    hpl_print_resources(out, job);
    fputc('\n', out);
}

static void print_bytes(FILE *out, double bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < HPL_LENGTH(units); unit++)
        bytes /= 1024;
    fprintf(out, "%.2f %s", bytes, units[unit]);
}

/* The first process row has the most rows. The most columns are in the first process column or in
 * the one that holds b. */
static hpl_footprint busiest_rank(const hpl_test *test, bool on_host)
{
    const int b_col = (int)(test->params.n / test->params.nb % test->q);
    const hpl_footprint first =
        hpl_lu_footprint(&test->params, (hpl_place){test->p, test->q, 0, 0}, on_host);
    const hpl_footprint with_b =
        hpl_lu_footprint(&test->params, (hpl_place){test->p, test->q, 0, b_col}, on_host);
    return (hpl_footprint){fmax(first.host, with_b.host), fmax(first.device, with_b.device)};
}

static void print_grid_needs(FILE *out, const hpl_plan *plan, int grid, bool on_host)
{
    const int tests = hpl_plan_tests(plan) / plan->p.count;
    hpl_footprint most = {0};
    int64_t n = 0;
    for (int i = 0; i < tests; i += hpl_plan_batch(plan)) {
        const hpl_test test = hpl_plan_test(plan, grid * tests + i);
        const hpl_footprint need = busiest_rank(&test, on_host);
        most = (hpl_footprint){fmax(most.host, need.host), fmax(most.device, need.device)};
        n = hpl_max(n, test.params.n);
    }
    fputs("Memory: up to ", out);
    print_bytes(out, most.host);
    if (most.device > 0) {
        fputs(" on the host and ", out);
        print_bytes(out, most.device);
        fputs(" on the device", out);
    }
    fprintf(out, " per rank, for N=%" PRId64 " on the %dx%d grid\n", n, plan->p.values[grid],
            plan->q.values[grid]);
}

void hpl_print_needs(FILE *out, const hpl_plan *plan, bool on_host)
{
    fprintf(out, "Plan: %d tests, %" PRId64 " ranks\n", hpl_plan_tests(plan), hpl_plan_ranks(plan));
    for (int grid = 0; grid < plan->p.count; grid++)
        print_grid_needs(out, plan, grid, on_host);
}
