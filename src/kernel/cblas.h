/* SPDX-License-Identifier: BSD-3-Clause */
/* The CBLAS header of the library that is linked. */
#pragma once

#include "config.h"

#ifdef HAVE_MKL
#include <mkl_cblas.h>
#else
#include <cblas.h>
#endif
