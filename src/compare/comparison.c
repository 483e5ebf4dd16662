/* SPDX-License-Identifier: BSD-3-Clause */
#include "compare/comparison.h"

#include "base/arith.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hpl_config *config_for(hpl_comparison *c, const char *label)
{
    for (int i = c->count - 1; i >= 0; i--)
        if (c->configs[i].label == label)
            return &c->configs[i];
    c->configs = hpl_grow(c->configs, c->count, sizeof *c->configs);
    c->configs[c->count] = (hpl_config){.label = label, .ratio = NAN, .spread = NAN};
    return &c->configs[c->count++];
}

static bool is_faster(const hpl_result *a, const hpl_result *b)
{
    return !b || a->gflops > b->gflops || (isnan(b->gflops) && !isnan(a->gflops));
}

static void join(hpl_config *config, const hpl_result *result)
{
    config->members = hpl_grow(config->members, config->count, sizeof *config->members);
    config->members[config->count++] = result;
    config->tests[result->status] += result->tests;
    config->ends_early |= result->ends_early;
    if (result->status == HPL_STATUS_PASSED && is_faster(result, config->best))
        config->best = config->shown = result;
    else if (!config->best && is_faster(result, config->shown))
        config->shown = result;
}

static int by_size(const void *left, const void *right)
{
    const hpl_result *a = *(const hpl_result *const *)left;
    const hpl_result *b = *(const hpl_result *const *)right;
    const int steps[] = {a->n - b->n, a->p - b->p, a->q - b->q, a->nb - b->nb};
    for (int i = 0; i < HPL_LENGTH(steps); i++)
        if (steps[i])
            return steps[i];
    return (a > b) - (a < b);
}

static int by_value(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* A scheduler may well give a repeat other hosts. */
static bool is_repeat(const hpl_result *a, const hpl_result *b)
{
    for (int fact = 0; fact < HPL_FACTS; fact++)
        if (fact != HPL_FACT_HOSTS && a->facts[fact] != b->facts[fact])
            return false;
    return a->status == b->status && a->settings == b->settings;
}

static void measure_repeats(hpl_config *config)
{
    double *rates = NULL;
    int count = 0;
    for (int i = 0; config->best && i < config->count; i++) {
        if (is_repeat(config->members[i], config->best)) {
            rates = hpl_grow(rates, count, sizeof *rates);
            rates[count++] = config->members[i]->gflops;
        }
    }
    config->repeats = count;
    if (count > 1) {
        qsort(rates, (size_t)count, sizeof *rates, by_value);
        config->lowest = rates[0];
        config->median = (rates[(count - 1) / 2] + rates[count / 2]) / 2;
        config->spread = (rates[count - 1] - rates[0]) / config->median;
    }
    free(rates);
}

static int find_baseline(hpl_comparison *c, const char *name)
{
    for (int i = 0; i < c->count && !c->baseline; i++)
        if (!name || strcmp(c->configs[i].label, name) == 0)
            c->baseline = &c->configs[i];
    if (c->baseline || !name)
        return HPL_OK;
    for (int i = 0; i < c->results->count; i++) {
        const hpl_result *result = &c->results->items[i];
        if (strcmp(result->file, name) != 0)
            continue;
        if (c->baseline && c->baseline->label != result->label)
            return hpl_fail(HPL_BAD_INPUT, "--baseline: %s has several labels; name one", name);
        c->baseline = config_for(c, result->label);
    }
    if (c->baseline)
        return HPL_OK;
    hpl_fail(HPL_BAD_INPUT,
             "--baseline is \"%.200s\"; expected one of the files, or a label:", name);
    for (int i = 0; i < c->count; i++)
        hpl_fail(HPL_BAD_INPUT, "%s \"%s\"", hpl_error(), c->configs[i].label);
    return HPL_BAD_INPUT;
}

int hpl_comparison_create(hpl_comparison *c, const hpl_results *results, const char *baseline)
{
    *c = (hpl_comparison){.results = results};
    for (int i = 0; i < results->count; i++)
        join(config_for(c, results->items[i].label), &results->items[i]);
    const int err = find_baseline(c, baseline);
    const hpl_result *base = c->baseline ? c->baseline->best : NULL;
    for (int i = 0; i < c->count; i++) {
        hpl_config *config = &c->configs[i];
        qsort(config->members, (size_t)config->count, sizeof *config->members, by_size);
        measure_repeats(config);
        if (config->best && base && base->gflops > 0)
            config->ratio = config->best->gflops / base->gflops;
    }
    return err;
}

void hpl_comparison_destroy(hpl_comparison *c)
{
    for (int i = 0; i < c->count; i++)
        free(c->configs[i].members);
    free(c->configs);
    *c = (hpl_comparison){0};
}

bool hpl_comparison_differs(const hpl_comparison *c, hpl_fact fact)
{
    for (int i = 1; i < c->count; i++)
        if (c->configs[i].shown->facts[fact] != c->configs[0].shown->facts[fact])
            return true;
    return false;
}

hpl_phrase hpl_phrase_rate(double gflops)
{
    hpl_phrase phrase = {"-"};
    if (!isnan(gflops))
        snprintf(phrase.text, sizeof phrase.text,
                 gflops < 1     ? "%.4g"
                 : gflops < 100 ? "%.3f"
                                : "%.2f",
                 gflops);
    return phrase;
}

hpl_phrase hpl_phrase_percent(double fraction)
{
    hpl_phrase phrase = {"-"};
    if (isfinite(fraction))
        snprintf(phrase.text, sizeof phrase.text, "%.1f%%", 100 * fraction);
    return phrase;
}

hpl_phrase hpl_phrase_repeats(const hpl_config *config)
{
    hpl_phrase phrase = {"-"};
    if (config->repeats > 1)
        snprintf(phrase.text, sizeof phrase.text, "%.20s in %d runs",
                 hpl_phrase_percent(config->spread).text, config->repeats);
    return phrase;
}

hpl_phrase hpl_phrase_tests(const hpl_config *config)
{
    hpl_phrase phrase = {""};
    size_t used = 0;
    for (int status = 0; status < HPL_STATUSES; status++)
        if (config->tests[status] > 0)
            used +=
                (size_t)snprintf(phrase.text + used, sizeof phrase.text - used, "%s%lld %s",
                                 used ? ", " : "", config->tests[status], hpl_status_names[status]);
    if (config->ends_early)
        snprintf(phrase.text + used, sizeof phrase.text - used, "; log cut short");
    return phrase;
}

const char *hpl_phrase_fact(const hpl_result *result, hpl_fact fact, const char *unknown)
{
    return result->facts[fact] ? result->facts[fact] : unknown;
}

int hpl_text_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}
