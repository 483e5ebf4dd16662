# SPDX-License-Identifier: BSD-3-Clause

# HPL_TRY_LINK(CPPFLAGS, LIBS, PROLOGUE, BODY)
# Sets $hpl_found to yes or no, and leaves the global flags as they were.
AC_DEFUN([HPL_TRY_LINK], [
hpl_saved_cppflags=$CPPFLAGS hpl_saved_libs=$LIBS
CPPFLAGS="$1 $CPPFLAGS" LIBS="$2 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[$3]], [[$4]])], [hpl_found=yes], [hpl_found=no])
CPPFLAGS=$hpl_saved_cppflags LIBS=$hpl_saved_libs
])
