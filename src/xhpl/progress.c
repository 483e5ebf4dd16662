/* SPDX-License-Identifier: BSD-3-Clause */
#include "xhpl/progress.h"

#include "base/clock.h"
#include "report/preamble.h"

#include <math.h>
#include <string.h>

enum { BAR_CELLS = 24, LINE_WIDTH = 79 };
static const double bar_interval_s = 0.5;

xhpl_progress xhpl_progress_begin(xhpl_progress_style style, int64_t n)
{
    const double now = hpl_now();
    if (style.bar && style.interval_s > 0)
        style.interval_s = fmin(style.interval_s, bar_interval_s);
    return (xhpl_progress){.style = style, .n = n, .started = now, .told = now};
}

static void draw(double share, const char *figures)
{
    char cells[BAR_CELLS + 1] = "";
    memset(cells, '.', BAR_CELLS);
    memset(cells, '#', (size_t)(share * BAR_CELLS));
    const int room = LINE_WIDTH - BAR_CELLS - 3;
    fprintf(stderr, "[%s] %-*.*s\r", cells, room, room, figures);
}

void xhpl_progress_advance(xhpl_progress *progress, int64_t columns)
{
    if (progress->style.interval_s == 0 || columns == progress->n)
        return;
    const double now = hpl_now();
    if (now - progress->told < progress->style.interval_s)
        return;
    const double flops = hpl_lu_flops(progress->n);
    const double share = 1 - hpl_lu_flops(progress->n - columns) / flops;
    const double rate = (share - progress->told_share) * flops / (now - progress->told);
    const double left_s = (now - progress->started) * (1 - share) / share;
    progress->told = now;
    progress->told_share = share;

    char figures[128];
    snprintf(figures, sizeof figures, "%.0f%% done, now %.1f Gflop/s, about %s left",
             floor(100 * share), rate / 1e9, hpl_format_time(left_s).text);
    if (progress->style.bar)
        draw(share, figures);
    else
        fprintf(stderr, "Progress: %s\n", figures);
}

void xhpl_progress_end(const xhpl_progress *progress)
{
    if (progress->style.bar && progress->told_share > 0)
        fprintf(stderr, "%*s\r", LINE_WIDTH, "");
}
