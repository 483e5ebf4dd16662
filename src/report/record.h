/* SPDX-License-Identifier: BSD-3-Clause */
/* A test's result as one line of JSON. docs/output.md has the schema. */
#pragma once

#include "job/job.h"
#include "report/outcome.h"

#include <jansson.h>
#include <stdio.h>

/* For rank 0. Fails only for want of memory; a failed write shows in `out`. */
int hpl_record_write(FILE *out, const hpl_outcome *outcome, const hpl_plan *plan,
                     const hpl_job *job);

/* A string from any bytes. If they are not UTF-8, those past ASCII become '?'. */
json_t *hpl_json_text(const char *bytes);
/* JSON has no NaN or infinity, so those give null. */
json_t *hpl_json_number(double value);
/* Adds to an object under construction. That becomes NULL, and stays so, if memory runs out. */
void hpl_json_put(json_t **object, const char *key, json_t *value);
/* Releases the record. Fails as hpl_record_write() does. */
int hpl_json_write_line(FILE *out, json_t *record);
