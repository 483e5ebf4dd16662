# SPDX-License-Identifier: BSD-3-Clause

# HPL_CUDA
# Finds a CUDA toolkit of version 12 or later. Substitutes NVCC, CUDA_NVCCFLAGS, CUDA_CPPFLAGS,
# CUDA_LIBS and CUBLAS_SONAME, and sets the conditional HAVE_CUDA and $hpl_cuda_summary.
# For the comparison with cuSOLVER it adds CUSOLVER_LIBS and the conditional HAVE_CUSOLVER.
# A toolkit that does not work is an error only if CUDA was asked for.
AC_DEFUN([HPL_CUDA], [
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda=DIR],
    [use the CUDA toolkit in DIR (default: that of nvcc on PATH, else $CUDA_HOME or
     /usr/local/cuda); --without-cuda builds for the CPU alone])],
  [], [with_cuda=auto])
AC_ARG_WITH([cuda-arch],
  [AS_HELP_STRING([--with-cuda-arch=LIST],
    [compute capabilities to make machine code for, as 80,90 (default: the current cards)])])
AC_ARG_WITH([cuda-host-compiler],
  [AS_HELP_STRING([--with-cuda-host-compiler=CXX], [the C++ compiler that nvcc uses])])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for the CUDA compiler])

hpl_cuda_problem=
AS_IF([test "$with_cuda" = no], [hpl_cuda_problem="--without-cuda"], [_HPL_CUDA_FIND])
AS_IF([test -z "$hpl_cuda_problem"], [_HPL_CUDA_FLAGS])
AS_IF([test -z "$hpl_cuda_problem"], [_HPL_CUDA_TRY])

AS_IF([test -z "$hpl_cuda_problem"],
  [hpl_cuda_summary="$hpl_cuda_version in $hpl_cuda_root, for $hpl_cuda_archs and PTX"
   AC_DEFINE_UNQUOTED([HPL_CUBLAS_LIBDIR], ["$hpl_cublas_libdir"],
     [Where to look for cuBLAS if the dynamic loader does not find it.])],
  [test "$with_cuda" = auto || test "$with_cuda" = no],
  [hpl_cuda_summary="no ($hpl_cuda_problem)"
   CUDA_CPPFLAGS= CUDA_LIBS=],
  [AC_MSG_ERROR([cannot use CUDA: $hpl_cuda_problem])])
AC_SUBST([CUDA_NVCCFLAGS])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUBLAS_SONAME])
AM_CONDITIONAL([HAVE_CUDA], [test -z "$hpl_cuda_problem"])

CUSOLVER_LIBS=
# Another toolkit's may be in the system's folders.
AS_IF([test -z "$hpl_cuda_problem" && test -f "$hpl_cublas_libdir/libcusolver.so"], [_HPL_CUSOLVER])
AC_SUBST([CUSOLVER_LIBS])
AM_CONDITIONAL([HAVE_CUSOLVER], [test -n "$CUSOLVER_LIBS"])
])

AC_DEFUN([_HPL_CUSOLVER], [
AC_MSG_CHECKING([for cuSOLVER])
CUSOLVER_LIBS="-L$hpl_cublas_libdir -Wl,-rpath,$hpl_cublas_libdir:$hpl_cuda_libdir -lcusolver -lcublas"
hpl_saved_cppflags=$CPPFLAGS hpl_saved_libs=$LIBS
CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS" LIBS="$CUSOLVER_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cusolverDn.h>]], [[return cusolverDnCreate(0);]])],
  [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); CUSOLVER_LIBS=])
CPPFLAGS=$hpl_saved_cppflags LIBS=$hpl_saved_libs
])

# Finds nvcc, and the headers and libraries beside it in NVIDIA's, Debian's or conda's layout. If
# nvcc is a wrapper, as that of NVIDIA's HPC SDK is, a dry run tells where the real one is.
AC_DEFUN([_HPL_CUDA_FIND], [
AS_CASE([$with_cuda],
  [auto|yes], [hpl_cuda_path=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:/usr/local/cuda/bin],
  [hpl_cuda_path=$with_cuda/bin])
AC_PATH_PROG([NVCC], [nvcc], [], [$hpl_cuda_path])
AS_IF([test -z "$NVCC"], [hpl_cuda_problem="nvcc not found"], [
  hpl_cuda_version=$("$NVCC" --version | sed -n 's/.*release \([[0-9.]]*\),.*/\1/p')
  hpl_cuda_root= hpl_cuda_libdir=
  hpl_real_bin=$("$NVCC" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. _HERE_=//p')
  for hpl_nvcc in "$NVCC" "$(readlink -f "$NVCC")" ${hpl_real_bin:+"$hpl_real_bin/nvcc"}; do
    hpl_root=$(cd "$(dirname "$hpl_nvcc")/.." && pwd)
    for hpl_dir in "$hpl_root"/lib64 "$hpl_root"/lib "$hpl_root"/lib/*-linux-gnu \
                   "$hpl_root"/targets/*/lib; do
      if test -z "$hpl_cuda_root" && test -f "$hpl_dir/libcudart_static.a"; then
        hpl_cuda_root=$hpl_root hpl_cuda_libdir=$hpl_dir
      fi
    done
  done
  AS_CASE([$hpl_cuda_version],
    [''|?.*|1[[01]].*], [hpl_cuda_problem="$NVCC is not of version 12 or later"],
    [test -n "$hpl_cuda_root" || hpl_cuda_problem="no libcudart_static.a beside $NVCC"])
])
])

# Machine code for X.y also runs on later X.z. The PTX is for the oldest card, since it then serves
# every later one, and the kernels use nothing new.
AC_DEFUN([_HPL_CUDA_FLAGS], [
hpl_cuda_archs=
AS_CASE([$with_cuda_arch],
  [''|yes|no], [
    for hpl_arch in 60 70 75 80 86 89 90 100 120; do
      "$NVCC" --list-gpu-code | grep -qx "sm_$hpl_arch" && hpl_cuda_archs="$hpl_cuda_archs $hpl_arch"
    done],
  [hpl_cuda_archs=$(echo "$with_cuda_arch" | sed 's/sm_//g; s/\.//g; s/[[,;]]/ /g')
   test "$with_cuda" = auto && with_cuda=yes])
set -- $(printf '%s\n' $hpl_cuda_archs | sort -n)
CUDA_NVCCFLAGS="-gencode arch=compute_$[1],code=compute_$[1]"
hpl_cuda_archs=
for hpl_arch; do
  CUDA_NVCCFLAGS="$CUDA_NVCCFLAGS -gencode arch=compute_$hpl_arch,code=sm_$hpl_arch"
  hpl_cuda_archs="${hpl_cuda_archs:+$hpl_cuda_archs }sm_$hpl_arch"
done
# With these the object needs no C++ library.
CUDA_NVCCFLAGS="$CUDA_NVCCFLAGS -Xcompiler -fPIC,-fno-exceptions,-fno-threadsafe-statics"
CUDA_NVCCFLAGS="$CUDA_NVCCFLAGS -Wno-deprecated-gpu-targets"
AS_IF([test -n "$with_cuda_host_compiler"],
  [CUDA_NVCCFLAGS="$CUDA_NVCCFLAGS -ccbin $with_cuda_host_compiler"])

CUDA_CPPFLAGS=
for hpl_dir in "$hpl_cuda_root"/targets/*/include "$hpl_cuda_root"/include; do
  if test "$hpl_dir" != /usr/include && test -f "$hpl_dir/cuda_runtime_api.h"; then
    CUDA_CPPFLAGS="-isystem $hpl_dir"
  fi
done
# The HPC SDK has the toolkit in cuda/VERSION, and cuBLAS and cuSOLVER in math_libs/VERSION.
hpl_cublas_libdir=$hpl_cuda_libdir
if hpl_dir=$(cd -P "$hpl_cuda_root/bin/../../../math_libs/$hpl_cuda_version" 2>/dev/null && pwd); then
  CUDA_CPPFLAGS="$CUDA_CPPFLAGS -isystem $hpl_dir/include"
  hpl_cublas_libdir=$hpl_dir/lib64
fi
CUDA_LIBS="$hpl_cuda_libdir/libcudart_static.a -ldl -lrt -lpthread"
CUBLAS_SONAME=libcublas.so.${hpl_cuda_version%%.*}
])

# Builds a kernel and links it to a C program, as the build will.
AC_DEFUN([_HPL_CUDA_TRY], [
AC_MSG_CHECKING([whether CUDA $hpl_cuda_version builds a program])
echo 'extern "C" __global__ void kernel(void) {}' >hpl-conftest.cu
AS_IF([AC_RUN_LOG(["$NVCC" $CUDA_NVCCFLAGS $NVCCFLAGS -c hpl-conftest.cu -o hpl-conftest.o])], [
  hpl_saved_cppflags=$CPPFLAGS hpl_saved_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS" LIBS="hpl-conftest.o $CUDA_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cublas_v2.h>
#include <cuda_runtime_api.h>
_Static_assert(CUBLAS_VER_MAJOR == ${hpl_cuda_version%%.*}, "the cuBLAS of another toolkit");]],
      [[int count; return cudaGetDeviceCount(&count);]])], [],
    [hpl_cuda_problem="its cuBLAS headers or its runtime are missing; see config.log"])
  CPPFLAGS=$hpl_saved_cppflags LIBS=$hpl_saved_libs
], [
  hpl_cuda_problem="nvcc fails; check --with-cuda-host-compiler and --with-cuda-arch, and see config.log"
])
rm -f hpl-conftest.cu hpl-conftest.o
AS_IF([test -z "$hpl_cuda_problem"], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
])
