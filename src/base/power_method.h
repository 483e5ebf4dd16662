/* SPDX-License-Identifier: BSD-3-Clause */
/* What the EE HPC WG's method, which the Green500 uses, asks of a power measurement. */
#pragma once

enum {
    HPL_POWER_LEAST_SECONDS = 60,   /* of the timed part */
    HPL_POWER_LEAST_INTERVALS = 10, /* readings are less than the timed part over this apart */
};
