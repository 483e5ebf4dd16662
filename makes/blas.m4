# SPDX-License-Identifier: BSD-3-Clause

# HPL_BLAS
# Finds a BLAS with <cblas.h>. Sets BLAS_CFLAGS, BLAS_LIBS and $hpl_blas_summary, and defines
# HAVE_OPENBLAS if it is OpenBLAS.
AC_DEFUN([HPL_BLAS], [
AC_ARG_WITH([blas],
  [AS_HELP_STRING([--with-blas=WHAT],
    [the BLAS: a pkg-config or library name, the folder that OpenBLAS is installed in, or linker
     flags (default: openblas)])],
  [], [with_blas=yes])
AC_ARG_VAR([BLAS_CFLAGS], [C compiler flags that find cblas.h])
AC_ARG_VAR([BLAS_LIBS], [linker flags for the BLAS, if --with-blas is not given])

test "$with_blas" = yes && with_blas=${BLAS_LIBS:-openblas}
hpl_blas_cflags=
AS_CASE([$with_blas],
  [no], [AC_MSG_ERROR([a BLAS is required])],
  [-*|*' '*|*.a|*.so|*.so.*], [BLAS_LIBS=$with_blas],
  [*/*], [
    hpl_root=$(cd "$with_blas" 2>/dev/null && pwd) ||
      AC_MSG_ERROR([--with-blas: no folder $with_blas])
    BLAS_LIBS=
    for hpl_dir in "$hpl_root" "$hpl_root/lib" "$hpl_root/lib64"; do
      if test -f "$hpl_dir/libopenblas.so" || test -f "$hpl_dir/libopenblas.a"; then
        BLAS_LIBS="-L$hpl_dir -Wl,-rpath,$hpl_dir -lopenblas"
      fi
    done
    test -n "$BLAS_LIBS" || AC_MSG_ERROR([--with-blas: no libopenblas in $hpl_root])
    for hpl_dir in "$hpl_root" "$hpl_root/include" "$hpl_root/include/openblas"; do
      test -f "$hpl_dir/cblas.h" && hpl_blas_cflags=-I$hpl_dir
    done],
  [PKG_CHECK_EXISTS([$with_blas],
    [BLAS_LIBS=$($PKG_CONFIG --libs "$with_blas")
     hpl_blas_cflags=$($PKG_CONFIG --cflags "$with_blas")],
    [BLAS_LIBS=-l$with_blas
     test -d "/usr/include/$with_blas" && hpl_blas_cflags=-I/usr/include/$with_blas])])
: "${BLAS_CFLAGS:=$hpl_blas_cflags}"

AC_MSG_CHECKING([for cblas_dgemm in $BLAS_LIBS])
HPL_TRY_LINK([$BLAS_CFLAGS], [$BLAS_LIBS -lm -pthread], [#include <cblas.h>],
  [double a = 1, c = 0;
   cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &a, 1, &a, 1, 0, &c, 1);])
AC_MSG_RESULT([$hpl_found])
AS_IF([test "$hpl_found" = no],
  [AC_MSG_ERROR([no BLAS with cblas.h; install libopenblas-dev, or set --with-blas and BLAS_CFLAGS])])

AC_MSG_CHECKING([whether it is OpenBLAS])
HPL_TRY_LINK([$BLAS_CFLAGS], [$BLAS_LIBS -lm -pthread], [#include <cblas.h>],
  [char *(*volatile config)(void) = openblas_get_config; return !config();])
AC_MSG_RESULT([$hpl_found])
AS_IF([test "$hpl_found" = yes],
  [AC_DEFINE([HAVE_OPENBLAS], [1], [Define if the BLAS and its cblas.h are OpenBLAS's.])
   hpl_blas_summary="OpenBLAS, $BLAS_LIBS"],
  [hpl_blas_summary="$BLAS_LIBS (not known as OpenBLAS: it must run single-threaded)"])
])

# HPL_LAPACK(IF-MISSING)
# Sets LAPACK_LIBS, which the tests compare the solver with. OpenBLAS has LAPACK built in.
AC_DEFUN([HPL_LAPACK], [
AC_ARG_VAR([LAPACK_LIBS], [linker flags for LAPACK, which only the tests use])
AC_MSG_CHECKING([for LAPACK])
for hpl_libs in "$LAPACK_LIBS" -llapack; do
  HPL_TRY_LINK([], [$hpl_libs $BLAS_LIBS -lm -pthread], [char dgetrf_(void), dgesv_(void);],
    [return dgetrf_() + dgesv_();])
  test "$hpl_found" = yes && break
done
AC_MSG_RESULT([$hpl_found])
AS_IF([test "$hpl_found" = yes], [LAPACK_LIBS=$hpl_libs], [$1])
])
