# STARCELL_HIP_COMPILE(FLAGS)
# A command that compiles conftest.hip into hiptest.o.
AC_DEFUN([STARCELL_HIP_COMPILE], [AM_RUN_LOG([$HIPCC -std=c++17 -fPIC $1 $HIPFLAGS -c conftest.hip -o hiptest.o])])

# STARCELL_HIP_FLAGS
# Sets HIP_TARGET_FLAGS and HIP_WARNINGS for $hip_platform and the architectures in $hip_arch.
AC_DEFUN([STARCELL_HIP_FLAGS],
[hip_arch=`echo "$with_hip_arch" | tr , ' '`
AS_IF([test $hip_platform = amd], [
    test -n "$hip_arch" ||
        hip_arch=`(PATH=$PATH:${HIPCC%/*}; rocm_agent_enumerator) 2>/dev/null | grep -v gfx000 | sort -u | xargs`
    # A login node does not tell whether the others have MI200s or MI300s. Old compilers know only the first.
    AS_IF([test -z "$hip_arch"], [
        hip_arch=gfx90a
        AS_IF([STARCELL_HIP_COMPILE([--offload-arch=gfx942])], [hip_arch="$hip_arch gfx942"])])
    for arch in $hip_arch; do
        HIP_TARGET_FLAGS="$HIP_TARGET_FLAGS --offload-arch=$arch"
    done
    HIP_WARNINGS="-Wall -Wextra $WERROR"
], [
    test -n "$hip_arch" || hip_arch=`nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -n 's/^\([[0-9]]*\)\.\([[0-9]]\)$/sm_\1\2/p' | sort -u | xargs`
    : "${hip_arch:=sm_90}"
    for arch in $hip_arch; do
        # The virtual architecture lets the driver compile for newer GPUs.
        virtual=compute_${arch#sm_}
        HIP_TARGET_FLAGS="$HIP_TARGET_FLAGS -gencode=arch=$virtual,code=$arch -gencode=arch=$virtual,code=$virtual"
    done
    HIP_WARNINGS="-Xcompiler=-Wall,-Wextra${WERROR:+,-Werror --Werror=all-warnings}"])])

# STARCELL_HIP_TRY
# Compiles a kernel with hipcc and links it as the library will be linked. Sets hip_problem on failure.
AC_DEFUN([STARCELL_HIP_TRY],
[cat >conftest.hip <<'KERNEL'
#include <hip/hip_runtime.h>
__global__ void store(int *value) { *value = 1; }
extern "C" void launch(int *value) { store<<<1, 1>>>(value); }
KERNEL
STARCELL_HIP_FLAGS
AC_MSG_CHECKING([whether $HIPCC builds a kernel for $hip_arch])
saved_LIBS=$LIBS
LIBS="hiptest.o $STARPU_LIBS $MPI_LIBS $HIP_LIBS $LIBS"
AS_IF([STARCELL_HIP_COMPILE([$HIP_TARGET_FLAGS])],
      [AC_LINK_IFELSE([AC_LANG_PROGRAM([[void launch(int *);]], [[launch(0);]])], [],
                      [hip_problem="objects from $HIPCC do not link; see config.log"])],
      [hip_problem="$HIPCC cannot compile for $hip_arch; see config.log"])
LIBS=$saved_LIBS
rm -f conftest.hip hiptest.o
AS_IF([test -z "$hip_problem"], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])])

# STARCELL_HIP
# The platform is always the one that StarPU was built for, because the codelets run on its streams.
AC_DEFUN([STARCELL_HIP],
[AC_ARG_WITH([hip],
    [AS_HELP_STRING([--with-hip@<:@=amd|nvidia@:>@],
                    [build the GPU codelets (default: if StarPU has HIP and hipcc works)])],
    [], [with_hip=auto])
AC_ARG_WITH([hip-arch],
    [AS_HELP_STRING([--with-hip-arch=LIST],
                    [GPU architectures, separated by commas (default: this machine's, else gfx90a and gfx942, or sm_90)])])
AC_ARG_VAR([HIPCC], [HIP compiler])
AC_ARG_VAR([HIPFLAGS], [further flags for the HIP compiler])
AS_CASE([$with_hip], [yes|no|auto|amd|nvidia], [],
        [AC_MSG_ERROR([--with-hip is "$with_hip"; it must be yes, no, auto, amd or nvidia])])

AS_CASE([$STARPU_CFLAGS], [*HIP_PLATFORM_NV*], [hip_platform=nvidia], [hip_platform=amd])
hip_problem=
AS_IF([test $with_hip = no], [hip_problem="--without-hip"],
      [test $starpu_has_hip = no], [hip_problem="the StarPU in $STARPU_PREFIX was built without HIP"],
      [test $with_hip != yes && test $with_hip != auto && test $with_hip != $hip_platform],
      [hip_problem="the StarPU in $STARPU_PREFIX was built for $hip_platform, not $with_hip"],
      [AC_PATH_PROG([HIPCC], [hipcc], [], [$STARPU_PREFIX/bin:$PATH:${ROCM_PATH:-/opt/rocm}/bin])
       AS_IF([test $hip_platform = amd], [HIP_LIBS="-lamdhip64 -lstdc++"], [HIP_LIBS="-lcudart -lstdc++"])
       HIP_LIBS="`$PKG_CONFIG --static --libs-only-L starpu-1.4` $HIP_LIBS"
       AS_IF([test -z "$HIPCC"], [hip_problem="hipcc was not found; set HIPCC"], [STARCELL_HIP_TRY])])

AS_IF([test -z "$hip_problem"],
      [AC_DEFINE([STARCELL_HAVE_HIP], [1], [Define if the codelets have HIP implementations.])
       # The architectures that HIPFLAGS adds count too.
       hip_arch=`(echo $hip_arch; echo $HIPFLAGS | tr ' =,' '\n\n\n' | grep -E '^(gfx|sm_)') | xargs`
       AC_DEFINE_UNQUOTED([STARCELL_HIP_ARCHITECTURES], ["$hip_arch"], [Define to the GPUs that the kernels are for.])
       hip_summary="$hip_platform, for $hip_arch, with $HIPCC"],
      [test $with_hip = no || test $with_hip = auto], [HIP_LIBS= hip_summary="no ($hip_problem)"],
      [AC_MSG_ERROR([HIP was asked for, but $hip_problem])])
AM_CONDITIONAL([HAVE_HIP], [test -z "$hip_problem"])
AC_SUBST([HIP_TARGET_FLAGS])
AC_SUBST([HIP_WARNINGS])
AC_SUBST([HIP_LIBS])])
