/* SPDX-License-Identifier: BSD-3-Clause */
#include "compare/markup.h"

#include "base/arith.h"

#include <string.h>

void hpl_html_text(FILE *out, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(entities[found - special], out);
        else
            fputc(*text, out);
    }
}

/* Red is kept for what did not pass. */
const char *hpl_config_colour(int index)
{
    static const char *const colours[] = {"#3b82c4", "#eda030", "#2fa884", "#9a6fd0", "#62c3e8",
                                          "#a5794f", "#d98cb8", "#8fae3a", "#7b8794", "#28527a"};
    return colours[index % HPL_LENGTH(colours)];
}

const char *hpl_phase_colour(int row)
{
    static const char *const colours[HPL_PROFILE_ROWS] = {"#f5c26b", "#e8a0c4", "#b9a2e3",
                                                          "#8fd3b6", "#5aa9e6", "#b5d7f3",
                                                          "#c9d67e", "#cfa983", "#dfe3e8"};
    return colours[row];
}
