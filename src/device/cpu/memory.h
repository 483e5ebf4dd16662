/* SPDX-License-Identifier: BSD-3-Clause */
#pragma once

#include "base/team.h"

#include <stddef.h>

/* Host memory aligned to a cache line, on huge pages if it is large. The team's threads each commit
 * an equal run of it, in order. Returns NULL on failure; release it with free(). */
double *hpl_host_allocate(hpl_team *team, size_t bytes);
