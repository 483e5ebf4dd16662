# SPDX-License-Identifier: BSD-3-Clause

# HPL_BLAS
# Finds a BLAS with a CBLAS header. Sets BLAS_CFLAGS, BLAS_LIBS and $hpl_blas_summary, and defines
# HAVE_OPENBLAS, HAVE_BLIS or HAVE_MKL if it is one of those.
AC_DEFUN([HPL_BLAS], [
AC_ARG_WITH([blas],
  [AS_HELP_STRING([--with-blas=WHAT],
    [the BLAS: a pkg-config or library name, the folder that OpenBLAS, BLIS or MKL is installed
     in, or linker flags (default: openblas)])],
  [], [with_blas=yes])
AC_ARG_VAR([BLAS_CFLAGS], [C compiler flags that find cblas.h or mkl_cblas.h])
AC_ARG_VAR([BLAS_LIBS], [linker flags for the BLAS, if --with-blas is not given])

test "$with_blas" = yes && with_blas=$BLAS_LIBS
hpl_blas_cflags=
AS_IF([test -z "$with_blas"], [_HPL_BLAS_DEFAULT])
AS_CASE([$with_blas],
  [no], [AC_MSG_ERROR([a BLAS is required])],
  [-*|*' '*|*.a|*.so|*.so.*], [BLAS_LIBS=$with_blas],
  [*/*], [
    hpl_root=$(cd "$with_blas" 2>/dev/null && pwd) ||
      AC_MSG_ERROR([--with-blas: no folder $with_blas])
    BLAS_LIBS=
    for hpl_dir in "$hpl_root" "$hpl_root/lib" "$hpl_root/lib64" "$hpl_root/lib/intel64"; do
      for hpl_name in mkl_rt blis-mt blis openblas; do
        if test -f "$hpl_dir/lib$hpl_name.so" || test -f "$hpl_dir/lib$hpl_name.a"; then
          BLAS_LIBS="-L$hpl_dir -Wl,-rpath,$hpl_dir -l$hpl_name"
          hpl_folder=${hpl_name%-mt}
        fi
      done
    done
    test -n "$BLAS_LIBS" ||
      AC_MSG_ERROR([--with-blas: no libopenblas, libblis or libmkl_rt in $hpl_root])
    for hpl_dir in "$hpl_root" "$hpl_root/include" "$hpl_root/include/$hpl_folder"; do
      test -f "$hpl_dir/cblas.h" || test -f "$hpl_dir/mkl_cblas.h" && hpl_blas_cflags=-I$hpl_dir
    done],
  [PKG_CHECK_EXISTS([$with_blas],
    [BLAS_LIBS=$($PKG_CONFIG --libs "$with_blas")
     hpl_blas_cflags=$($PKG_CONFIG --cflags "$with_blas")],
    [BLAS_LIBS=-l$with_blas
     test -d "/usr/include/$with_blas" && hpl_blas_cflags=-I/usr/include/$with_blas])])
: "${BLAS_CFLAGS:=$hpl_blas_cflags}"

AC_MSG_CHECKING([which BLAS it is])
hpl_name=another hpl_header=cblas.h
HPL_TRY_LINK([$BLAS_CFLAGS], [$BLAS_LIBS -lm -pthread], [#include <blis.h>], [bli_init();])
test "$hpl_found" = yes && hpl_name=BLIS
HPL_TRY_LINK([], [$BLAS_LIBS -lm -pthread], [char *openblas_get_config(void);],
  [return !openblas_get_config();])
test "$hpl_found" = yes && hpl_name=OpenBLAS
HPL_TRY_LINK([$BLAS_CFLAGS], [$BLAS_LIBS -lm -pthread], [#include <mkl_service.h>],
  [mkl_set_num_threads_local(1);])
test "$hpl_found" = yes && hpl_name=MKL hpl_header=mkl_cblas.h
AC_MSG_RESULT([$hpl_name])

AC_MSG_CHECKING([for cblas_dgemm in $BLAS_LIBS])
HPL_TRY_LINK([$BLAS_CFLAGS], [$BLAS_LIBS -lm -pthread], [#include <$hpl_header>],
  [double a = 1, c = 0;
   cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &a, 1, &a, 1, 0, &c, 1);])
AC_MSG_RESULT([$hpl_found])
AS_IF([test "$hpl_found" = no],
  [AC_MSG_ERROR([no BLAS with cblas.h; install libopenblas-dev, or set --with-blas and BLAS_CFLAGS])])

hpl_blas_summary="$hpl_name, $BLAS_LIBS"
AS_CASE([$hpl_name],
  [OpenBLAS], [AC_DEFINE([HAVE_OPENBLAS], [1], [Define if the BLAS is OpenBLAS.])],
  [BLIS], [AC_DEFINE([HAVE_BLIS], [1], [Define if the BLAS is BLIS.])],
  [MKL], [AC_DEFINE([HAVE_MKL], [1], [Define if the BLAS is MKL.])],
  [hpl_blas_summary="$BLAS_LIBS (not known: it must be thread-safe and start no threads)"])
])

# RHEL and Fedora give the name openblas to the serial build, and openblasp to the pthread one. The
# headers are the same. An OpenBLAS in PKG_CONFIG_PATH, as a module's is, comes before both.
AC_DEFUN([_HPL_BLAS_DEFAULT], [
with_blas=openblas
AS_IF([! PKG_CONFIG_LIBDIR=/nonexistent $PKG_CONFIG --exists openblas], [
  HPL_TRY_LINK([], [-lopenblasp], [char openblas_get_config(void);], [return openblas_get_config();])
  test "$hpl_found" = yes && with_blas=-lopenblasp hpl_blas_cflags=-I/usr/include/openblas])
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
