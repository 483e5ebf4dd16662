/* SPDX-License-Identifier: BSD-3-Clause */
#include "compare/print.h"

#include "base/arith.h"

#include <math.h>

enum { COLUMNS = 9, LABEL_COLUMN = 0, TESTS_COLUMN = COLUMNS - 1 };

/* Prints the cells in their columns or, without a stream, widens the columns to hold them. */
static void put_row(FILE *out, const char *const cells[COLUMNS], int widths[COLUMNS])
{
    for (int i = 0; i < COLUMNS; i++) {
        const int gap = widths[i] - hpl_text_width(cells[i]);
        if (!out)
            widths[i] -= (int)hpl_min(gap, 0);
        else if (i == LABEL_COLUMN)
            fprintf(out, "%s%*s", cells[i], gap, "");
        else if (i == TESTS_COLUMN)
            fprintf(out, "  %s\n", cells[i]);
        else
            fprintf(out, "  %*s%s", gap, "", cells[i]);
    }
}

static void put_table(FILE *out, const hpl_comparison *c, int widths[COLUMNS])
{
    static const char *const heads[COLUMNS] = {
        "Configuration", "Best Gflop/s", "Ratio", "Median", "Spread", "N", "NB", "Grid", "Tests"};
    put_row(out, heads, widths);
    for (const hpl_config *config = c->configs; config < c->configs + c->count; config++) {
        const hpl_phrase rate = hpl_phrase_rate(config->best ? config->best->gflops : NAN);
        const hpl_phrase ratio = hpl_phrase_percent(config->ratio);
        const hpl_phrase median = hpl_phrase_rate(config->repeats > 1 ? config->median : NAN);
        const hpl_phrase repeats = hpl_phrase_repeats(config);
        const hpl_phrase tests = hpl_phrase_tests(config);
        const char *const cells[COLUMNS] = {
            config->label,
            rate.text,
            ratio.text,
            median.text,
            repeats.text,
            hpl_phrase_fact(config->shown, HPL_FACT_N, "-"),
            hpl_phrase_fact(config->shown, HPL_FACT_NB, "-"),
            hpl_phrase_fact(config->shown, HPL_FACT_GRID, "-"),
            tests.text,
        };
        put_row(out, cells, widths);
    }
}

/* A line for each value, with the configurations that have it. */
static void print_difference(FILE *out, const hpl_comparison *c, hpl_fact fact)
{
    for (int i = 0; i < c->count; i++) {
        const hpl_result *shown = c->configs[i].shown;
        int first = 0;
        while (c->configs[first].shown->facts[fact] != shown->facts[fact])
            first++;
        if (first < i)
            continue;
        fprintf(out, "  %-17s %s  [", i == 0 ? hpl_fact_terms[fact].title : "",
                hpl_phrase_fact(shown, fact, "not recorded"));
        for (int j = i; j < c->count; j++)
            if (c->configs[j].shown->facts[fact] == shown->facts[fact])
                fprintf(out, "%s%s", j > i ? "; " : "", c->configs[j].label);
        fputs("]\n", out);
    }
}

static void print_facts(FILE *out, const hpl_comparison *c, const char *title, bool differing)
{
    for (hpl_fact fact = 0; fact < HPL_FACTS; fact++) {
        const char *value = c->configs[0].shown->facts[fact];
        if (hpl_comparison_differs(c, fact) != differing || (!differing && !value))
            continue;
        if (title)
            fprintf(out, "\n%s\n", title);
        title = NULL;
        if (differing)
            print_difference(out, c, fact);
        else
            fprintf(out, "  %-17s %s\n", hpl_fact_terms[fact].title, value);
    }
}

void hpl_print_comparison(FILE *out, const hpl_comparison *c)
{
    int widths[COLUMNS] = {0};
    put_table(NULL, c, widths);
    put_table(out, c, widths);
    fputc('\n', out);
    for (const hpl_config *config = c->configs; config < c->configs + c->count; config++)
        if (!config->best && !isnan(config->shown->gflops))
            fprintf(out, "%s has no passed result; its %s Gflop/s is marked %s.\n", config->label,
                    hpl_phrase_rate(config->shown->gflops).text,
                    hpl_status_names[config->shown->status]);
    fprintf(out, "The baseline is %s%s.\n", c->baseline->label,
            c->baseline->best ? "" : ", which has no passed result; --baseline names another");
    print_facts(out, c, "What differs", true);
    print_facts(out, c, c->count > 1 ? "In common" : "Details", false);
}
