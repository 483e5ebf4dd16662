/* SPDX-License-Identifier: BSD-3-Clause */
/* The page's charts. Every scale starts at zero, and what did not pass is red. */
#include "compare/markup.h"

#include "base/arith.h"

#include <math.h>
#include <stdlib.h>

/* In pixels. */
enum { WIDE = 1080, HALF = 510, ROW = 30, AXIS = 44, LETTER = 8, LETTERS_MAX = 34 };

/* Maps 0 to `origin`, and `most` to `origin + length`. */
typedef struct {
    double most, step, origin, length;
} scale;

static scale scale_for(double most, double origin, double length)
{
    most = most > 1e-9 ? most : 1;
    const double power = pow(10, floor(log10(most / 5)));
    const double rough = most / 5 / power;
    const double step = power * (rough <= 1 ? 1 : rough <= 2 ? 2 : rough <= 5 ? 5 : 10);
    return (scale){ceil(most / step) * step, step, origin, length};
}

static double place(scale s, double value)
{
    return s.origin + s.length * value / s.most;
}

static void open_chart(FILE *out, const char *title, int width, int height)
{
    fprintf(out,
            "<svg role='img' aria-label='%s' viewBox='0 0 %d %d' "
            "style='min-width:%dpx;max-width:%dpx'>\n",
            title, width, height, width * 3 / 4, width * 5 / 4);
}

static void put_line(FILE *out, const char *class, double x1, double y1, double x2, double y2)
{
    fprintf(out, "<line class='%s' x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f'/>\n", class, x1, y1, x2,
            y2);
}

/* The caller writes the text and closes it. */
static void open_text(FILE *out, const char *class, double x, double y)
{
    fprintf(out, "<text class='%s' x='%.1f' y='%.1f'>", class, x, y + 4.5);
}

static void put_x_axis(FILE *out, scale x, double top, double bottom, const char *title)
{
    for (int i = 0; i <= (int)lround(x.most / x.step); i++) {
        const double at = place(x, i * x.step);
        put_line(out, i ? "rule" : "axis", at, top, at, bottom);
        open_text(out, "dim mid", at, bottom + 12);
        fprintf(out, "%.10g</text>\n", i * x.step);
    }
    open_text(out, "dim mid", x.origin + x.length / 2, bottom + 32);
    fprintf(out, "%s</text>\n", title);
}

static int label_margin(const hpl_comparison *c, int letters_max)
{
    int64_t letters = 0;
    for (int i = 0; i < c->count; i++)
        letters = hpl_max(letters, hpl_text_width(c->configs[i].label));
    return LETTER * (int)hpl_clamp(letters, 10, letters_max) + 12;
}

/* Ends at `margin`. A long label loses its start, since paths differ at their ends. */
static void put_label(FILE *out, const char *label, int margin, double y)
{
    open_text(out, "end", margin - 10, y);
    const char *tail = label;
    while (hpl_text_width(tail) > (margin - 12) / LETTER || (*tail & 0xc0) == 0x80)
        tail++;
    fputs(tail > label ? "&#8230;" : "", out);
    hpl_html_text(out, tail);
    fputs("<title>", out);
    hpl_html_text(out, label);
    fputs("</title></text>\n", out);
}

/* What a browser shows under the pointer. */
static void put_tip(FILE *out, const hpl_result *r)
{
    fputs("<title>", out);
    hpl_html_text(out, r->label);
    fprintf(out, ": N=%d, NB=%d, %dx%d, %s Gflop/s, %s</title>", r->n, r->nb, r->p, r->q,
            hpl_phrase_rate(r->gflops).text, hpl_status_names[r->status]);
}

static void put_best(FILE *out, const hpl_comparison *c, int index, scale x, double y)
{
    const hpl_config *config = &c->configs[index];
    put_label(out, config->label, (int)x.origin, y);
    if (!config->best) {
        open_text(out, "bad", x.origin + 8, y);
        fprintf(out, "&#215; no passed result: %s</text>\n", hpl_phrase_tests(config).text);
        return;
    }
    const double end = place(x, config->best->gflops);
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='20' rx='2' fill='%s'>", x.origin,
            y - 10, end - x.origin, hpl_config_colour(index));
    put_tip(out, config->best);
    fputs("</rect>\n", out);
    if (config->repeats > 1) {
        const double lowest = place(x, config->lowest);
        put_line(out, "range", lowest, y, end, y);
        put_line(out, "range", lowest, y - 5, lowest, y + 5);
        put_line(out, "range", end, y - 5, end, y + 5);
    }
    open_text(out, "", end + 8, y);
    fprintf(out, "<tspan class='strong'>%s</tspan><tspan class='dim' dx='8'>%s</tspan>",
            hpl_phrase_rate(config->best->gflops).text,
            config == c->baseline ? "baseline" : hpl_phrase_percent(config->ratio).text);
    if (config->tests[HPL_STATUS_FAILED] > 0)
        fprintf(out, "<tspan class='bad' dx='8'>%lld failed</tspan>",
                config->tests[HPL_STATUS_FAILED]);
    fputs("</text>\n", out);
}

void hpl_chart_best(FILE *out, const hpl_comparison *c)
{
    double most = 0;
    for (int i = 0; i < c->count; i++)
        most = fmax(most, c->configs[i].best ? c->configs[i].best->gflops : 0);
    const int margin = label_margin(c, LETTERS_MAX);
    const scale x = scale_for(most, margin, WIDE - margin - 190);
    open_chart(out, "Best rate by configuration", WIDE, c->count * ROW + AXIS);
    put_x_axis(out, x, 0, c->count * ROW, "Gflop/s");
    for (int i = 0; i < c->count; i++)
        put_best(out, c, i, x, (i + 0.5) * ROW);
    fputs("</svg>\n", out);
}

static void put_curve(FILE *out, const hpl_config *config, const char *colour, scale x, scale y)
{
    fprintf(out, "<polyline class='curve' stroke='%s' points='", colour);
    double best = NAN;
    for (int i = 0; i < config->count; i++) {
        const hpl_result *r = config->members[i];
        if (r->status == HPL_STATUS_PASSED)
            best = fmax(best, r->gflops);
        if (!isnan(best) && (i + 1 == config->count || config->members[i + 1]->n != r->n)) {
            fprintf(out, "%.1f,%.1f ", place(x, r->n), place(y, best));
            best = NAN;
        }
    }
    fputs("'/>\n", out);
    for (int i = 0; i < config->count; i++) {
        const hpl_result *r = config->members[i];
        const bool passed = r->status == HPL_STATUS_PASSED;
        if (isnan(r->gflops))
            continue;
        if (passed)
            fprintf(out, "<circle class='dot' cx='%.1f' cy='%.1f' r='3.5' fill='%s'>",
                    place(x, r->n), place(y, r->gflops), colour);
        else
            fprintf(out, "<path class='cross' d='M%.1f %.1fm-4-4l8 8m0-8l-8 8'>", place(x, r->n),
                    place(y, r->gflops));
        put_tip(out, r);
        fputs(passed ? "</circle>\n" : "</path>\n", out);
    }
}

void hpl_chart_sizes(FILE *out, const hpl_comparison *c)
{
    enum { LEFT = 60, TOP = 28, BOTTOM = 250 };
    double largest = 0;
    double fastest = 0;
    for (const hpl_result *r = c->results->items; r < c->results->items + c->results->count; r++) {
        largest = fmax(largest, isnan(r->gflops) ? 0 : r->n);
        fastest = fmax(fastest, r->gflops);
    }
    const scale x = scale_for(largest, LEFT, HALF - LEFT - 30);
    const scale y = scale_for(fastest, BOTTOM, TOP - BOTTOM);
    open_chart(out, "Rate against N", HALF, BOTTOM + AXIS);
    for (int i = 0; i <= (int)lround(y.most / y.step); i++) {
        const double at = place(y, i * y.step);
        put_line(out, i ? "rule" : "axis", LEFT, at, LEFT + x.length, at);
        open_text(out, "dim end", LEFT - 8, at);
        fprintf(out, "%.10g</text>\n", i * y.step);
    }
    open_text(out, "dim end", LEFT - 8, 7);
    fputs("Gflop/s</text>\n", out);
    put_x_axis(out, x, TOP, BOTTOM, "N");
    for (int i = 0; i < c->count; i++)
        put_curve(out, &c->configs[i], hpl_config_colour(i), x, y);
    fputs("</svg>\n", out);
}

/* The table of NB by grid: a row for each grid of each configuration, at the N that is shown. */
typedef struct {
    const hpl_result *result; /* the fastest that passed, or else one that did not */
    int row;
} cell;

typedef struct {
    cell *cells;
    int *blocks; /* ascending */
    int cell_count, block_count, rows;
    double fastest;
} block_map;

static int column_of(block_map *map, int nb)
{
    for (int i = 0; i < map->block_count; i++)
        if (map->blocks[i] == nb)
            return i;
    map->blocks = hpl_grow(map->blocks, map->block_count, sizeof *map->blocks);
    int at = map->block_count++;
    for (; at > 0 && map->blocks[at - 1] > nb; at--)
        map->blocks[at] = map->blocks[at - 1];
    map->blocks[at] = nb;
    return at;
}

static void map_result(block_map *map, const hpl_result *r)
{
    const bool passed = r->status == HPL_STATUS_PASSED;
    cell *last = map->cell_count ? &map->cells[map->cell_count - 1] : NULL;
    const bool same_row = last && last->result->label == r->label && last->result->p == r->p &&
                          last->result->q == r->q;
    map->rows += !same_row;
    map->fastest = fmax(map->fastest, passed ? r->gflops : 0);
    if (!same_row || last->result->nb != r->nb) {
        column_of(map, r->nb);
        map->cells = hpl_grow(map->cells, map->cell_count, sizeof *map->cells);
        map->cells[map->cell_count++] = (cell){r, map->rows - 1};
    } else if (passed &&
               (last->result->status != HPL_STATUS_PASSED || r->gflops > last->result->gflops)) {
        last->result = r;
    }
}

static void put_cell(FILE *out, const hpl_result *r, double shade, double x, double y, int width)
{
    const bool passed = r->status == HPL_STATUS_PASSED;
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%d' height='%d' rx='3' fill='%s' opacity='%.2f'>",
            x + 1, y + 1 - ROW / 2.0, width - 2, ROW - 2, passed ? "#5aa9e6" : "#fde3e1",
            passed ? shade : 1);
    put_tip(out, r);
    fputs("</rect>\n", out);
    open_text(out, passed ? "mid" : "mid bad", x + width / 2.0, y);
    fprintf(out, "%s</text>\n",
            passed ? hpl_phrase_rate(r->gflops).text : hpl_status_names[r->status]);
}

void hpl_chart_blocks(FILE *out, const hpl_comparison *c)
{
    block_map map = {0};
    for (const hpl_config *config = c->configs; config < c->configs + c->count; config++)
        for (int i = 0; i < config->count; i++)
            if (config->members[i]->nb > 0 && config->members[i]->n == config->shown->n)
                map_result(&map, config->members[i]);
    const int margin = label_margin(c, LETTERS_MAX / 2);
    const int left = margin + 100;
    const int width = (int)hpl_clamp((HALF - left) / hpl_max(map.block_count, 1), 72, 120);
    open_chart(out, "Rate by NB and grid", (int)hpl_max(HALF, left + width * map.block_count),
               (map.rows + 1) * ROW);
    open_text(out, "dim", margin, ROW / 2.0);
    fprintf(out, "Grid<tspan x='%d' class='end'>N</tspan></text>\n", left - 10);
    for (int i = 0; i < map.block_count; i++) {
        open_text(out, "dim mid", left + (i + 0.5) * width, ROW / 2.0);
        fprintf(out, "NB %d</text>\n", map.blocks[i]);
    }
    for (int i = 0; i < map.cell_count; i++) {
        const hpl_result *r = map.cells[i].result;
        const double y = (map.cells[i].row + 1.5) * ROW;
        if (i == 0 || map.cells[i - 1].result->label != r->label)
            put_label(out, r->label, margin, y);
        if (i == 0 || map.cells[i - 1].row != map.cells[i].row) {
            open_text(out, "dim", margin, y);
            fprintf(out, "%dx%d<tspan x='%d' class='end'>%d</tspan></text>\n", r->p, r->q,
                    left - 10, r->n);
        }
        put_cell(out, r, map.fastest > 0 ? r->gflops / map.fastest : 0,
                 left + column_of(&map, r->nb) * width, y, width);
    }
    fputs("</svg>\n", out);
    free(map.cells);
    free(map.blocks);
}

/* As a percentage of the test's time; 0 if there is no such profile. */
static double column_total(const hpl_result *r, int column)
{
    double sum = 0;
    for (int row = 0; r && r->seconds > 1e-9 && row < HPL_PROFILE_ROWS; row++)
        sum += 100 * r->profile[column][row] / r->seconds;
    return sum;
}

static void put_stack(FILE *out, const hpl_result *r, int column, scale x, double y)
{
    static const char *const names[] = {"CPU threads", "GPU queues", "messages"};
    double start = 0;
    for (int row = 0; row < HPL_PROFILE_ROWS; row++) {
        const double share = 100 * r->profile[column][row] / r->seconds;
        const double width = place(x, share) - x.origin;
        if (share > 0)
            fprintf(out,
                    "<rect x='%.1f' y='%.1f' width='%.1f' height='20' fill='%s'>"
                    "<title>%s: %.3f s, %.1f%%</title></rect>\n",
                    place(x, start), y - 10, width, hpl_phase_colour(row),
                    hpl_profile_terms[row].title, r->profile[column][row], share);
        if (width > 34) {
            open_text(out, "mid", place(x, start + share / 2), y);
            fprintf(out, "%.0f%%</text>\n", share);
        }
        start += share;
    }
    open_text(out, "dim", x.origin + x.length + 10, y);
    fprintf(out, column == HPL_ON_CPU ? "%s, %.2f s</text>\n" : "%s</text>\n", names[column],
            r->seconds);
}

void hpl_chart_phases(FILE *out, const hpl_comparison *c)
{
    int rows = 0;
    double most = 100;
    for (int i = 0; i < c->count; i++) {
        for (int column = 0; column < HPL_PROFILE_COLUMNS; column++) {
            const double total = column_total(c->configs[i].best, column);
            rows += total > 0;
            most = fmax(most, floor(total));
        }
    }
    if (rows == 0) {
        fputs("<p>No best result has a profile; <code>xhpl --profile</code> records one.</p>\n",
              out);
        return;
    }
    const int margin = label_margin(c, LETTERS_MAX);
    const scale x = scale_for(most, margin, WIDE - margin - 190);
    open_chart(out, "Time by phase", WIDE, rows * ROW + AXIS);
    put_x_axis(out, x, 0, rows * ROW, "% of the test's time");
    int row = 0;
    for (int i = 0; i < c->count; i++) {
        const int first = row;
        for (int column = 0; column < HPL_PROFILE_COLUMNS; column++)
            if (column_total(c->configs[i].best, column) > 0)
                put_stack(out, c->configs[i].best, column, x, (row++ + 0.5) * ROW);
        if (row > first)
            put_label(out, c->configs[i].label, margin, (first + 0.5) * ROW);
    }
    fputs("</svg>\n", out);
}
