/* SPDX-License-Identifier: BSD-3-Clause */
/* Which line of HPL.dat holds what. */
#pragma once

#include "input/line.h"

typedef enum {
    HPL_FIELD_NAME,
    HPL_FIELD_DEVICE,
    HPL_FIELD_COUNT, /* of the lists that follow it */
    HPL_FIELD_LIST,
    HPL_FIELD_INT,
    HPL_FIELD_THRESHOLD,
    HPL_FIELD_SEED,
} hpl_field_kind;

enum { HPL_NO_SUBSTITUTE = -1 };

typedef struct {
    hpl_field_kind kind;
    const char *name;  /* in messages */
    const char *label; /* how the line's customary comment starts */
    int offset;        /* of a LIST or an INT in hpl_plan */
    int least, most;
    int substitute; /* for a value out of range */
} hpl_field;

/* After the two title lines. */
enum { HPL_CLASSIC_LINES = 29 };

typedef struct {
    int count;
    hpl_line lines[HPL_CLASSIC_LINES + 1]; /* room for one too many */
    const hpl_field *fields[HPL_CLASSIC_LINES];
} hpl_dat_layout;

/* Splits `text` in place and pairs each line that has a meaning with its field. Refuses a file with
 * a line missing or extra. `start` gives the file's name and the stream for warnings. */
int hpl_dat_layout_find(hpl_dat_layout *layout, char *text, hpl_line start);
