/* SPDX-License-Identifier: BSD-3-Clause */
/* The Makefile includes this in every file. A compiler that may assume that there is no NaN drops
 * the tests for one, and a solution of NaNs then passes the residual check. */
#pragma once

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "The residual check needs IEEE arithmetic: build without -Ofast, -ffast-math and the like."
#endif
