# STARCELL_SYSTEM_HEADERS(VARIABLE)
# Turns -I into -isystem, so that warnings and linters skip other projects' headers.
AC_DEFUN([STARCELL_SYSTEM_HEADERS],
[$1=`echo " $$1" | sed 's/ -I/ -isystem /g'`])

# STARCELL_PACKAGE(PREFIX, MODULE, DEBIAN-PACKAGE)
# Sets PREFIX_CFLAGS and PREFIX_LIBS, or fails.
AC_DEFUN([STARCELL_PACKAGE],
[PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([pkg-config cannot find $2. Install it (Debian: $3) or extend PKG_CONFIG_PATH.])])
STARCELL_SYSTEM_HEADERS([$1_CFLAGS])])

# STARCELL_STARPU_FEATURE(VARIABLE, MACRO)
# Sets VARIABLE to yes if StarPU's configuration defines MACRO, else to no.
AC_DEFUN([STARCELL_STARPU_FEATURE],
[AC_MSG_CHECKING([whether StarPU defines $2])
saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[
#include <starpu_config.h>
#ifndef $2
#error absent
#endif
]])], [$1=yes], [$1=no])
CPPFLAGS=$saved_CPPFLAGS
AC_MSG_RESULT([$$1])])

AC_DEFUN([STARCELL_STARPU],
[PKG_CHECK_MODULES([STARPU], [starpumpi-1.4], [],
    [AC_MSG_ERROR([pkg-config cannot find starpumpi-1.4, which is StarPU 1.4 with MPI.
Extend PKG_CONFIG_PATH, or build it with $srcdir/tools/build-starpu.])])
STARCELL_SYSTEM_HEADERS([STARPU_CFLAGS])
STARCELL_STARPU_FEATURE([starpu_has_hip], [STARPU_USE_HIP])
STARCELL_STARPU_FEATURE([starpu_has_fxt], [STARPU_USE_FXT])
AC_SUBST([STARPU_PREFIX], [`$PKG_CONFIG --variable=prefix starpumpi-1.4`])
starpu_summary="`$PKG_CONFIG --modversion starpumpi-1.4` in $STARPU_PREFIX"])

# Teem has no file for pkg-config.
AC_DEFUN([STARCELL_TEEM],
[AC_CHECK_HEADER([teem/nrrd.h], [AC_CHECK_LIB([teem], [nrrdLoad], [TEEM_LIBS=-lteem])])
AS_IF([test -z "$TEEM_LIBS"],
    [AC_MSG_ERROR([Teem is missing. Install it (Debian: libteem-dev) or extend CPPFLAGS and LDFLAGS.])])
AC_SUBST([TEEM_LIBS])])

# MPI comes from the C compiler if that is a wrapper such as mpicc, else from pkg-config.
AC_DEFUN([STARCELL_MPI],
[AC_CHECK_FUNC([MPI_Init], [mpi_summary="from $CC"], [
    for mpi_module in mpi-c ompi-c mpich mpi; do
        PKG_CHECK_EXISTS([$mpi_module], [break])
    done
    PKG_CHECK_MODULES([MPI], [$mpi_module], [mpi_summary=$MPI_LIBS],
        [AC_MSG_ERROR([cannot find MPI. Install it (Debian: libopenmpi-dev), or set CC=mpicc.])])
    STARCELL_SYSTEM_HEADERS([MPI_CFLAGS])])
AC_ARG_VAR([MPIEXEC], [the MPI launcher for make check])
AC_CHECK_PROGS([MPIEXEC], [mpiexec mpirun])
mpi_summary="$mpi_summary (launcher: ${MPIEXEC:-none})"])

# Only the headers of toml++ are used, so that the program needs no further library at run time.
AC_DEFUN([STARCELL_TOML],
[TOML_CFLAGS=`$PKG_CONFIG --cflags-only-I tomlplusplus 2>/dev/null`
STARCELL_SYSTEM_HEADERS([TOML_CFLAGS])
AC_SUBST([TOML_CFLAGS])
AC_LANG_PUSH([C++])
saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS -std=c++17 $TOML_CFLAGS"
AC_MSG_CHECKING([for toml++])
AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <toml++/toml.h>]])], [AC_MSG_RESULT([yes])],
    [AC_MSG_ERROR([cannot find toml++ 3 and a C++17 compiler. Install them (Debian: libtomlplusplus-dev g++),
or name the folder that holds toml++/toml.h in CPPFLAGS.])])
CPPFLAGS=$saved_CPPFLAGS
AC_LANG_POP([C++])])

AC_DEFUN([STARCELL_CUNIT],
[PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes], [have_cunit="no: needs CUnit (Debian: libcunit1-dev)"])
STARCELL_SYSTEM_HEADERS([CUNIT_CFLAGS])])
