/* SPDX-License-Identifier: BSD-3-Clause */
#include "tuning/panel_threads.h"

#include <math.h>

enum { ROWS_PER_THREAD = 384 }; /* with fewer, a thread saves less than its barriers cost */

/* Guesses, for what is not measured. All are in flops of one core's update, at about 40 Gflop/s. */
static const double BARRIER_FLOPS = 2500;  /* what each thread adds to a column's barriers */
static const double MESSAGE_FLOPS = 100e3; /* a round of a pivot's reduction, 2.5 us */
static const double BYTE_FLOPS = 4;        /* a byte of the broadcast, at 10 GB/s */
/* A panel runs at a quarter of the update's rate at worst. */
static const double PANEL_COST = 4;

/* Where the team also does the update, few panel threads waste least. But the panel, its pivots and
 * its broadcast must be over before the other threads run out of work. */
static double enough_to_hide(hpl_panel_setting s)
{
    const double panel = PANEL_COST * s.rows * s.width * s.width;
    const double update = 2 * s.rows * fmax(s.cols - s.width, 0) * s.width;
    const double pivots = s.width * ceil(log2(s.p)) * MESSAGE_FLOPS;
    const double broadcast = s.q > 1 ? sizeof(double) * s.rows * s.width * BYTE_FLOPS : 0;
    const double time = (panel + update) / s.threads - pivots - broadcast;
    return time > 0 ? ceil(panel / time) : s.threads;
}

/* Threads that share one large cache bring the panel little more of it, and do bring barriers. */
static double enough_to_cache(hpl_panel_setting s)
{
    const bool threads_add_cache = s.threads * s.cache_bytes > 1.5 * s.reach_bytes;
    return threads_add_cache ? ceil(sizeof(double) * s.rows * s.width / s.cache_bytes) : 1;
}

int hpl_tune_panel_threads(hpl_panel_setting s)
{
    double wanted = s.threads;
    if (s.on_host && s.depth > 0 && !s.first)
        wanted = fmax(enough_to_hide(s), enough_to_cache(s));
    /* A barrier costs in proportion to its threads, so their best number grows as the root of the
     * work. */
    const double useful = fmin(s.rows / ROWS_PER_THREAD, sqrt(s.rows * s.width / BARRIER_FLOPS));
    return (int)fmax(1, fmin(fmin(wanted, useful), s.threads));
}
