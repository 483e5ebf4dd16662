# SPDX-License-Identifier: BSD-3-Clause
AC_INIT([hpl-offload], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([makes])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])
AC_PROG_CC([mpicc])
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
PKG_CHECK_MODULES([BLAS], [openblas])
PKG_CHECK_MODULES([HWLOC], [hwloc])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([CMOCKA], [cmocka])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
