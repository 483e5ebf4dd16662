# SPDX-License-Identifier: BSD-3-Clause

# HPL_MPI
# Sets MPI_CFLAGS, MPI_LIBS and $hpl_mpi_summary. The flags are empty if $CC is a wrapper itself;
# otherwise they are the user's, or what $MPICC shows. Intel MPI's shows quotes and -Xlinker.
AC_DEFUN([HPL_MPI], [
AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, overriding MPICC's])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, overriding MPICC's])
_HPL_MPI_TRY([$CC${MPI_LIBS:+ $MPI_LIBS}])
AS_IF([test "$hpl_found" = no && test -n "$MPICC" && test -z "$MPI_CFLAGS$MPI_LIBS"], [
  for hpl_flag in $($MPICC -show 2>/dev/null | tr -d '"' | sed 's/-Xlinker  */-Wl,/g'); do
    AS_CASE([$hpl_flag],
      [-I*|-D*], [MPI_CFLAGS="$MPI_CFLAGS $hpl_flag"],
      [-L*|-l*|-Wl,*|*.so|*.a], [MPI_LIBS="$MPI_LIBS $hpl_flag"])
  done
  _HPL_MPI_TRY([the flags of $MPICC])])
AS_IF([test "$hpl_found" = no],
  [AC_MSG_ERROR([MPI 3 not found; install libopenmpi-dev, load an MPI module, or set MPICC])])

_HPL_MPI_EXTENSION([MPIX_Query_cuda_support], [#include <mpi-ext.h>], [])
_HPL_MPI_EXTENSION([MPIX_GPU_query_support], [], [MPIX_GPU_SUPPORT_CUDA, &(int){0}])

AC_LANG_CONFTEST([AC_LANG_SOURCE([[#include <mpi.h>
#if defined OPEN_MPI
hpl_name "Open MPI" OMPI_MAJOR_VERSION.OMPI_MINOR_VERSION.OMPI_RELEASE_VERSION
#elif defined I_MPI_VERSION
hpl_name "Intel MPI" I_MPI_VERSION
#elif defined MPICH_VERSION
hpl_name "MPICH" MPICH_VERSION
#else
hpl_name "MPI" MPI_VERSION.MPI_SUBVERSION
#endif]])])
hpl_mpi_summary=$($CC $CPPFLAGS $MPI_CFLAGS -E -P conftest.c 2>/dev/null |
  sed -n 's/ *\. */./g; s/"//g; s/^hpl_name //p')
])

# _HPL_MPI_EXTENSION(FUNCTION, INCLUDES, ARGUMENTS)
# A library's header may announce a function that it lacks, so this links a call.
AC_DEFUN([_HPL_MPI_EXTENSION], [
AC_MSG_CHECKING([for $1])
HPL_TRY_LINK([$MPI_CFLAGS], [$MPI_LIBS], [#include <mpi.h>
$2], [(void)$1; return $1($3);])
AC_MSG_RESULT([$hpl_found])
AS_IF([test "$hpl_found" = yes], [AC_DEFINE(AS_TR_CPP([HAVE_$1]), [1], [MPI has $1.])])
])

# _HPL_MPI_TRY(DESCRIPTION)
AC_DEFUN([_HPL_MPI_TRY], [
AC_MSG_CHECKING([for MPI 3 with $1])
HPL_TRY_LINK([$MPI_CFLAGS], [$MPI_LIBS], [#include <mpi.h>],
  [MPI_Request request; return MPI_Ibarrier(MPI_COMM_WORLD, &request);])
AC_MSG_RESULT([$hpl_found])
])
