/* SPDX-License-Identifier: BSD-3-Clause */
#include "input/write.h"

#include <inttypes.h>

static void line(FILE *out, int64_t value, const char *comment)
{
    fprintf(out, "%-12" PRId64 " %s\n", value, comment);
}

static void list(FILE *out, const char *count_comment, int64_t value, const char *comment)
{
    line(out, 1, count_comment);
    line(out, value, comment);
}

void hpl_dat_write(FILE *out, const hpl_test *test, const char *title, const char *subtitle)
{
    const hpl_lu_params *params = &test->params;
    fprintf(out, "%s\n%s\nHPL.out      output file name\n", title, subtitle);
    line(out, 6, "device out: 6 stdout, 7 stderr, another number the file above");
    list(out, "# of problems", params->n, "Ns");
    list(out, "# of NBs", params->nb, "NBs");
    line(out, test->column_major, "PMAP: 0 by rows, 1 by columns");
    list(out, "# of process grids", test->p, "Ps");
    line(out, test->q, "Qs");
    fputs("16.0         threshold\n", out);
    list(out, "# of panel fact. orders", params->pfact, "PFACTs: 0 left, 1 Crout, 2 right");
    list(out, "# of recursive stopping widths", params->nbmin, "NBMINs");
    list(out, "# of panels in recursion", params->ndiv, "NDIVs");
    list(out, "# of recursive panel fact. orders", params->rfact,
         "RFACTs: 0 left, 1 Crout, 2 right");
    list(out, "# of broadcast methods", params->bcast,
         "BCASTs: 0 ring, 2 two rings, 4 long; 1, 3 and 5 modified");
    list(out, "# of lookahead depths", params->depth, "DEPTHs");
    line(out, 2, "SWAP");
    line(out, 64, "swapping threshold");
    line(out, 0, "L1 in 0 transposed or 1 plain form");
    line(out, 0, "U  in 0 transposed or 1 plain form");
    line(out, 1, "Equilibration");
    line(out, 8, "memory alignment");
}
