/* SPDX-License-Identifier: BSD-3-Clause */
/* One HTML page that needs no other file and has no script. */
#include "compare/markup.h"
#include "compare/print.h"

#include "config.h"

#include <math.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
    "<title>HPL comparison</title>\n<style>\n"
    "body{font:14px/1.45 system-ui,'Liberation Sans',sans-serif;color:#1c2530;background:#f3f5f8;"
    "max-width:1120px;margin:24px auto;padding:0 16px}\n"
    "h1{font-size:24px;margin:0}h2{font-size:16px;margin:0}p{margin:2px 0 12px;color:#5b6776}\n"
    "section{background:#fff;border:1px solid #dfe3e8;border-radius:8px;padding:16px 20px;"
    "margin-bottom:16px;overflow-x:auto}\n"
    ".pair{display:flex;flex-wrap:wrap;column-gap:16px}.pair>*{flex:1 1 auto;width:min-content}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:left;padding:5px 8px;border-top:1px solid #e9ecf0;vertical-align:top}\n"
    "th{color:#5b6776;font-weight:600;border:0}.n{text-align:right;white-space:nowrap}\n"
    ".key{margin-right:14px;display:inline-block}\n"
    "i{display:inline-block;width:10px;height:10px;border-radius:2px;margin-right:6px}\n"
    "svg{display:block;width:100%;font-size:13px;fill:#1c2530}\n"
    ".mid{text-anchor:middle}.end{text-anchor:end}.dim{fill:#5b6776}.strong{font-weight:700}\n"
    ".bad{color:#c0261b;fill:#c0261b}.rule{stroke:#e9ecf0}.axis{stroke:#98a2ae}\n"
    ".range{stroke:#1c2530;stroke-width:1.5}.curve{fill:none;stroke-width:2}.dot{opacity:.7}\n"
    ".cross{stroke:#c0261b;stroke-width:2}\n"
    "</style>\n</head>\n<body>\n<h1>HPL comparison</h1>\n";

static void open_section(FILE *out, const char *title, const char *about)
{
    fprintf(out, "<section>\n<h2>%s</h2>\n<p>%s</p>\n", title, about);
}

static void put_cell(FILE *out, const char *class, const char *text)
{
    fprintf(out, "<td class='%s'>", class);
    hpl_html_text(out, text ? text : "");
    fputs("</td>", out);
}

static void put_key(FILE *out, const char *colour, const char *name)
{
    fprintf(out, "<span class='key'><i style='background:%s'></i>", colour);
    hpl_html_text(out, name);
    fputs("</span>", out);
}

static void open_config_row(FILE *out, const hpl_comparison *c, int index)
{
    fputs("<tr><td>", out);
    put_key(out, hpl_config_colour(index), c->configs[index].label);
    fputs("</td>", out);
}

static void put_best(FILE *out, const hpl_comparison *c)
{
    open_section(out, "Best passed result",
                 "Where that test was repeated, the black line runs from its slowest run to its "
                 "fastest.");
    hpl_chart_best(out, c);
    fputs("<table>\n<tr><th>Configuration</th><th class='n'>Gflop/s</th><th class='n'>Ratio</th>"
          "<th class='n'>Median</th><th class='n'>Spread</th><th class='n'>N</th>"
          "<th class='n'>NB</th><th class='n'>Grid</th><th>Tests</th></tr>\n",
          out);
    for (int i = 0; i < c->count; i++) {
        const hpl_config *config = &c->configs[i];
        const bool sound = config->tests[HPL_STATUS_PASSED] == config->count && !config->ends_early;
        open_config_row(out, c, i);
        put_cell(out, "n strong", hpl_phrase_rate(config->best ? config->best->gflops : NAN).text);
        put_cell(out, "n", hpl_phrase_percent(config->ratio).text);
        put_cell(out, "n", hpl_phrase_rate(config->repeats > 1 ? config->median : NAN).text);
        put_cell(out, "n", hpl_phrase_repeats(config).text);
        for (hpl_fact fact = HPL_FACT_N; fact <= HPL_FACT_GRID; fact++)
            put_cell(out, "n", hpl_phrase_fact(config->shown, fact, "-"));
        put_cell(out, sound ? "" : "bad", hpl_phrase_tests(config).text);
        fputs("</tr>\n", out);
    }
    fputs("</table>\n</section>\n", out);
}

static void put_charts(FILE *out, const hpl_comparison *c)
{
    fputs("<div class='pair'>\n", out);
    open_section(out, "Rate against N",
                 "Lines join the best at each N. A <span class='bad'>&#215;</span> did not pass.");
    hpl_chart_sizes(out, c);
    for (int i = 0; i < c->count; i++)
        put_key(out, hpl_config_colour(i), c->configs[i].label);
    fputs("</section>\n", out);
    open_section(out, "NB by grid", "The best Gflop/s, at the N of each configuration's best.");
    hpl_chart_blocks(out, c);
    fputs("</section>\n</div>\n", out);

    open_section(out, "Time by phase",
                 "Of each best result. Threads, GPU queues and messages work at the same time, so "
                 "each has its own bar.");
    hpl_chart_phases(out, c);
    for (int row = 0; row < HPL_PROFILE_ROWS; row++) {
        bool seen = false;
        for (int i = 0; i < c->count; i++)
            for (int column = 0; c->configs[i].best && column < HPL_PROFILE_COLUMNS; column++)
                seen |= c->configs[i].best->profile[column][row] > 0;
        if (seen)
            put_key(out, hpl_phase_colour(row), hpl_profile_terms[row].title);
    }
    fputs("</section>\n", out);
}

static void put_facts(FILE *out, const hpl_comparison *c)
{
    open_section(out, "What differs", "Between the results at the top. A dash is not recorded.");
    fputs("<table>\n<tr><th>Configuration</th>", out);
    bool differs[HPL_FACTS];
    for (hpl_fact fact = 0; fact < HPL_FACTS; fact++) {
        differs[fact] = hpl_comparison_differs(c, fact);
        if (differs[fact])
            fprintf(out, "<th>%s</th>", hpl_fact_terms[fact].title);
    }
    fputs("</tr>\n", out);
    for (int i = 0; i < c->count; i++) {
        open_config_row(out, c, i);
        for (hpl_fact fact = 0; fact < HPL_FACTS; fact++)
            if (differs[fact])
                put_cell(out, "", hpl_phrase_fact(c->configs[i].shown, fact, "-"));
        fputs("</tr>\n", out);
    }
    fputs("</table>\n<p></p>\n", out);
    for (hpl_fact fact = 0; fact < HPL_FACTS; fact++) {
        if (!differs[fact] && c->configs[0].shown->facts[fact]) {
            fprintf(out, "<span class='key'><b>%s</b> ", hpl_fact_terms[fact].title);
            hpl_html_text(out, c->configs[0].shown->facts[fact]);
            fputs("</span>\n", out);
        }
    }
    fputs("</section>\n", out);
}

static void put_figure(FILE *out, double value, bool scientific)
{
    if (isfinite(value))
        fprintf(out, scientific ? "<td class='n'>%.2e</td>" : "<td class='n'>%.2f</td>", value);
    else
        put_cell(out, "n", "-");
}

static void put_results(FILE *out, const hpl_results *results)
{
    open_section(out, "All results", "In the order of the files.");
    fputs("<table>\n<tr><th>Configuration</th><th>Variant</th><th class='n'>N</th>"
          "<th class='n'>NB</th><th class='n'>Grid</th><th class='n'>Seconds</th>"
          "<th class='n'>Gflop/s</th><th class='n'>Residual</th><th>Status</th><th>Hosts</th>"
          "<th>Note</th></tr>\n",
          out);
    for (const hpl_result *r = results->items; r < results->items + results->count; r++) {
        fputs(r->status == HPL_STATUS_PASSED ? "<tr>" : "<tr class='bad'>", out);
        put_cell(out, "", r->label);
        put_cell(out, "", r->facts[HPL_FACT_VARIANT]);
        for (hpl_fact fact = HPL_FACT_N; fact <= HPL_FACT_GRID; fact++)
            put_cell(out, "n", hpl_phrase_fact(r, fact, "-"));
        put_figure(out, r->seconds, false);
        put_cell(out, "n", hpl_phrase_rate(r->gflops).text);
        put_figure(out, r->residual, true);
        put_cell(out, "", hpl_status_names[r->status]);
        put_cell(out, "", r->facts[HPL_FACT_HOSTS]);
        put_cell(out, "", r->note);
        fputs("</tr>\n", out);
    }
    fputs("</table>\n</section>\n", out);
}

void hpl_print_page(FILE *out, const hpl_comparison *c)
{
    const hpl_results *results = c->results;
    fputs(head, out);
    fprintf(out, "<p>%d result%s in %d configuration%s. The baseline is <b>", results->count,
            results->count == 1 ? "" : "s", c->count, c->count == 1 ? "" : "s");
    hpl_html_text(out, c->baseline->label);
    fputs("</b>.</p>\n", out);
    put_best(out, c);
    if (results->warning_count > 0) {
        open_section(out, "Warnings", "From reading the files.");
        for (int i = 0; i < results->warning_count; i++) {
            fputs("<div class='bad'>", out);
            hpl_html_text(out, results->warnings[i]);
            fputs("</div>\n", out);
        }
        fputs("</section>\n", out);
    }
    put_charts(out, c);
    put_facts(out, c);
    put_results(out, results);
    fputs("<p>Written by hpl-compare, of " PACKAGE_STRING ".</p>\n</body>\n</html>\n", out);
}
