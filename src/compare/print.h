/* SPDX-License-Identifier: BSD-3-Clause */
/* The three forms of hpl-compare's output. The caller checks the stream for errors. */
#pragma once

#include "compare/comparison.h"

#include <stdio.h>

void hpl_print_comparison(FILE *out, const hpl_comparison *comparison);
void hpl_print_csv(FILE *out, const hpl_results *results);
void hpl_print_page(FILE *out, const hpl_comparison *comparison);
