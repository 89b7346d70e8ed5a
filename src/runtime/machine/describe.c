#include "runtime/machine/describe.h"

#include <mpi.h>
#include <starpu.h>
#include <stdio.h>
#include <string.h>

struct runtime_build runtime_build(void)
{
    struct runtime_build build = {0};
#if defined(STARCELL_HAVE_HIP) && defined(__HIP_PLATFORM_NVIDIA__)
    build.hip = "nvidia";
#elif defined(STARCELL_HAVE_HIP)
    build.hip = "amd";
#endif
#ifdef STARPU_USE_FXT
    build.has_fxt = 1;
#endif
    starpu_get_version(&build.starpu_version[0], &build.starpu_version[1], &build.starpu_version[2]);
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(library, &length);
    (void)snprintf(build.mpi, sizeof build.mpi, "%.*s", (int)strcspn(library, ",\n"), library);
    return build;
}
