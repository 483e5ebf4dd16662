# SPDX-License-Identifier: BSD-3-Clause

# HPL_IEEE
# Turns fast math off where the user's flags or the compiler's defaults turn it on; src/base/ieee.h
# says why. No macro tells of icx's default or of clang's -fno-honor-nans, so the program fails to
# link if the compiler folds what IEEE arithmetic cannot. The -O3 takes the place of an -Ofast.
AC_DEFUN([HPL_IEEE], [
HPL_TRY_LINK([], [], [#include "$srcdir/src/base/ieee.h"
void undefined(void);
volatile double unknown;],
  [const double x = unknown;
   if (__builtin_constant_p(x != x) || __builtin_constant_p(x + 1 - x)) undefined();])
AS_IF([test "$hpl_found" = no],
  [AC_MSG_WARN([the residual check needs IEEE arithmetic; adding -O3 -fno-fast-math to CFLAGS])
   CFLAGS="$CFLAGS -O3 -fno-fast-math"])
])
