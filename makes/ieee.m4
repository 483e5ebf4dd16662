# SPDX-License-Identifier: BSD-3-Clause

# HPL_IEEE
# Turns fast math off again where the user's flags turn it on; src/base/ieee.h says why. The -O3
# takes the place of an -Ofast.
AC_DEFUN([HPL_IEEE], [
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include "$srcdir/src/base/ieee.h"]])], [],
  [AC_MSG_WARN([the residual check needs IEEE arithmetic; adding -O3 -fno-fast-math to CFLAGS])
   CFLAGS="$CFLAGS -O3 -fno-fast-math"])
])
