/* SPDX-License-Identifier: BSD-3-Clause */
/* What the page and its charts share. */
#pragma once

#include "compare/comparison.h"

#include <stdio.h>

/* Writes text so that it stays text, in an element or in a quoted attribute. */
void hpl_html_text(FILE *out, const char *text);

/* The colour of a configuration, or of a row of the profile. */
const char *hpl_config_colour(int index);
const char *hpl_phase_colour(int row);

/* Each writes one SVG element, or a sentence if the results have nothing for it. */
void hpl_chart_best(FILE *out, const hpl_comparison *comparison);
void hpl_chart_sizes(FILE *out, const hpl_comparison *comparison);
void hpl_chart_blocks(FILE *out, const hpl_comparison *comparison);
void hpl_chart_phases(FILE *out, const hpl_comparison *comparison);
