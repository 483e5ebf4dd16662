/* SPDX-License-Identifier: BSD-3-Clause */
/* The results by configuration: the best of each, its repeats, and what sets it apart. */
#pragma once

#include "compare/results.h"

typedef struct {
    const char *label;
    const hpl_result **members; /* by N, then grid, then NB */
    int count;
    long long tests[HPL_STATUSES];
    bool ends_early;
    const hpl_result *best;  /* the fastest that passed; NULL if none did */
    const hpl_result *shown; /* the best, or else the fastest of any status */
    double ratio;            /* of the best to the baseline's; NaN without both */
    int repeats;             /* the passed runs of the same test as the best, itself included */
    double lowest, median;   /* of their rates */
    double spread;           /* highest less lowest, over the median; NaN for a single run */
} hpl_config;

typedef struct {
    const hpl_results *results;
    hpl_config *configs; /* in the order of their first results */
    int count;
    const hpl_config *baseline;
} hpl_comparison;

/* Borrows `results`, which must not be empty. `baseline` is a label or a file, or NULL for the
 * first. Fails with HPL_BAD_INPUT if it names no single configuration; destroy it even then. */
int hpl_comparison_create(hpl_comparison *comparison, const hpl_results *results,
                          const char *baseline);
void hpl_comparison_destroy(hpl_comparison *comparison);

/* Whether the results shown differ in the fact, or only some of them record it. */
bool hpl_comparison_differs(const hpl_comparison *comparison, hpl_fact fact);

/* How the summary and the page word a configuration's figures. */
typedef struct {
    char text[256];
} hpl_phrase;

hpl_phrase hpl_phrase_rate(double gflops);
hpl_phrase hpl_phrase_percent(double fraction);
hpl_phrase hpl_phrase_repeats(const hpl_config *config);
hpl_phrase hpl_phrase_tests(const hpl_config *config);
const char *hpl_phrase_fact(const hpl_result *result, hpl_fact fact, const char *unknown);

/* The characters in UTF-8 text. */
int hpl_text_width(const char *text);
