/* SPDX-License-Identifier: BSD-3-Clause */
/* When a node's silence counts against it. */
#pragma once

#include <stdbool.h>

/* After twice its test's usual length, and a second more for a test so short that the launcher's
 * delays count. Never if that length is NaN. */
static inline bool hpl_is_overdue(double silent_s, double usual_s)
{
    return silent_s > 2 * usual_s + 1;
}
