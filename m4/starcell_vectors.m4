# STARCELL_VECTORS
# Decides whether the CPU kernels are also compiled for AVX2 and AVX-512.
AC_DEFUN([STARCELL_VECTORS],
[AC_SUBST([AVX2_CFLAGS], ["-mavx2 -mfma"])
AC_SUBST([AVX512_CFLAGS], ["-mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mprefer-vector-width=512"])
x86_vectors=no
vectors_summary=baseline
AS_IF([test "$host_cpu" = x86_64], [
    AC_MSG_CHECKING([whether $CC compiles for AVX2 and AVX-512])
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS $AVX2_CFLAGS $AVX512_CFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [x86_vectors=yes])
    CFLAGS=$saved_CFLAGS
    AC_MSG_RESULT([$x86_vectors])])
AS_IF([test $x86_vectors = yes], [
    AC_DEFINE([STARCELL_HAVE_X86_VECTORS], [1], [Define if the CPU kernels are also built for AVX2 and AVX-512.])
    vectors_summary="baseline, AVX2 and AVX-512, chosen at run time"])
AM_CONDITIONAL([HAVE_X86_VECTORS], [test $x86_vectors = yes])])
