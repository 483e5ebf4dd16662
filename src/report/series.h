/* SPDX-License-Identifier: BSD-3-Clause */
/* The statistics of any number of values, in a fixed amount of memory. */
#pragma once

enum { HPL_SERIES_KEPT = 512 };

/* Zeroed, it is empty. Once it is full it keeps evenly spaced values, ever further apart. */
typedef struct {
    int count, kept, halvings;
    double least, most;
    double values[HPL_SERIES_KEPT];
} hpl_series;

void hpl_series_add(hpl_series *series, double value);
/* These need a value or more. Drift is the relative change from the median of the first third of
 * the values to that of the last third. */
double hpl_series_median(const hpl_series *series);
double hpl_series_drift(const hpl_series *series);
