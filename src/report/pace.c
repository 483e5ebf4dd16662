/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/pace.h"

#include "base/error.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAMED_MAX = 16 };

/* A rank is slow below this share of the usual rate, if that cost it more than a hiccup would. */
static const double slow_share = 0.8, least_loss_s = 0.25;
/* A rank with less than this share of the work of the busiest similar rank is not compared, since
 * its thinner updates run slower. */
static const double least_work_share = 0.5;

double hpl_pace_rate(const hpl_pace *pace)
{
    return pace->update.flops > 0 ? pace->update.flops / pace->update.seconds : NAN;
}

static bool alike(const hpl_rank_info *a, const hpl_rank_info *b)
{
    if (a->gpu_sharers != b->gpu_sharers || strcmp(a->gpu, b->gpu) != 0)
        return false;
    return a->gpu_sharers > 0 ||
           (a->threads == b->threads && strcmp(a->cpu_model, b->cpu_model) == 0);
}

/* `rates` is room for `count` values. */
static void judge_kind(hpl_pace **kind, int count, double *rates)
{
    double most = 0;
    for (int i = 0; i < count; i++)
        most = fmax(most, kind[i]->update.flops);
    int busy = 0;
    for (int i = 0; i < count; i++)
        if (kind[i]->update.flops > least_work_share * most) {
            rates[busy] = hpl_pace_rate(kind[i]);
            kind[busy++] = kind[i];
        }
    if (busy < 2)
        return;

    /* The upper median, so that of two ranks the faster sets the standard. */
    hpl_sort(rates, busy);
    for (int i = 0; i < busy; i++) {
        hpl_pace *pace = kind[i];
        pace->usual = rates[busy / 2];
        pace->slow = hpl_pace_rate(pace) < slow_share * pace->usual &&
                     pace->update.seconds - pace->update.flops / pace->usual > least_loss_s;
    }
}

void hpl_paces_judge(hpl_pace *paces, int count, const hpl_rank_info *ranks)
{
    hpl_pace **order = (hpl_pace **)calloc((size_t)count, sizeof *order);
    double *rates = calloc((size_t)count, sizeof *rates);
    if (!order || !rates)
        hpl_fatal("out of memory for the ranks' rates");
    for (int i = 0; i < count; i++)
        order[i] = &paces[i];

    /* Each pass brings the ranks of one kind together. */
    for (int first = 0, end = 0; first < count; first = end) {
        for (int i = ++end; i < count; i++) {
            hpl_pace *pace = order[i];
            if (alike(&ranks[pace->rank], &ranks[order[first]->rank])) {
                order[i] = order[end];
                order[end++] = pace;
            }
        }
        judge_kind(order + first, end - first, rates);
    }
    free(rates);
    free((void *)order);
}

void hpl_paces_print(FILE *out, const hpl_pace *paces, int count, const hpl_rank_info *ranks)
{
    int slow = 0;
    for (const hpl_pace *pace = paces; pace < paces + count; pace++) {
        if (!pace->slow || ++slow > NAMED_MAX)
            continue;
        const hpl_rank_info *rank = &ranks[pace->rank];
        fprintf(out,
                "Slow   : rank %d on %s, cores %s, %s: updated at %.1f Gflop/s, %.0f%% of the "
                "median of similar ranks (%.1f Gflop/s)\n",
                pace->rank, rank->host, rank->cpus, rank->device, hpl_pace_rate(pace) / 1e9,
                100 * hpl_pace_rate(pace) / pace->usual, pace->usual / 1e9);
    }
    if (slow > NAMED_MAX)
        fprintf(out, "Slow   : and %d more ranks; --json lists them all\n", slow - NAMED_MAX);
}

void hpl_paces_print_contention(FILE *out, const hpl_pace *paces, int count,
                                const hpl_rank_info *ranks, double seconds)
{
    const double least_s = fmax(0.2 * seconds, 0.05);
    const hpl_pace *worst = paces;
    int busy = 0;
    for (const hpl_pace *pace = paces; pace < paces + count; pace++) {
        busy += pace->core_wait_s >= least_s;
        worst = pace->core_wait_s > worst->core_wait_s ? pace : worst;
    }
    if (busy == 0)
        return;
    fprintf(out, "Busy   : rank %d on %s", worst->rank, ranks[worst->rank].host);
    if (busy > 1)
        fprintf(out, " (and %d more)", busy - 1);
    fprintf(out,
            ": its threads waited for cores %.0f%% of the time; other threads are using cores %s\n",
            100 * fmin(worst->core_wait_s / seconds, 1), ranks[worst->rank].cpus);
}
