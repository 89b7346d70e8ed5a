AC_PREREQ([2.69])
AC_INIT([starcell], [0.1.0])
AC_CONFIG_SRCDIR([include/starcell.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-define tar-ustar -Wall -Wno-portability -Wno-override])
AM_SILENT_RULES([yes])

# The optimisation level is in AM_CFLAGS, so that Autoconf's default of -O2 cannot override the kernels' -O3.
: "${CFLAGS=-g}"
: "${CXXFLAGS=}"
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])],
              [], [enable_werror=no])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

STARCELL_STARPU
STARCELL_MPI
STARCELL_PACKAGE([HWLOC], [hwloc], [libhwloc-dev])
STARCELL_PACKAGE([JANSSON], [jansson], [libjansson-dev])
STARCELL_PACKAGE([NETCDF], [netcdf], [libnetcdf-dev])
STARCELL_PACKAGE([PNG], [libpng], [libpng-dev])
STARCELL_PACKAGE([TIFF], [libtiff-4], [libtiff-dev])
STARCELL_PACKAGE([ZLIB], [zlib], [zlib1g-dev])
STARCELL_PACKAGE([EXPAT], [expat], [libexpat1-dev])
STARCELL_PACKAGE([HDF5], [hdf5], [libhdf5-dev])
STARCELL_PACKAGE([LZ4], [liblz4], [liblz4-dev])
STARCELL_PACKAGE([LZMA], [liblzma], [liblzma-dev])
STARCELL_PACKAGE([STB], [stb], [libstb-dev])
STARCELL_TEEM
STARCELL_TOML
STARCELL_CUNIT
STARCELL_HIP
STARCELL_VECTORS

AC_CONFIG_FILES([Makefile starcell.pc:m4/starcell.pc.in])
AC_OUTPUT

cat <<SUMMARY

starcell $PACKAGE_VERSION
  prefix       $prefix
  C compiler   $CC $CFLAGS $WERROR
  CPU kernels  $vectors_summary
  HIP          $hip_summary
  StarPU       $starpu_summary
  FxT traces   $starpu_has_fxt
  MPI          $mpi_summary
  make check   $have_cunit

SUMMARY
