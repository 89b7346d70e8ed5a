#include "runtime/machine/describe.h"

#include "runtime/machine/communicator.h"
#include "runtime/machine/placement.h"
#include "runtime/machine/system_limits.h"

#include <starpu.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct rank_description describe_self(void)
{
    const struct placement *placement = runtime_placement();
    struct rank_description self = {.core_count = placement->core_count,
                                    .machine_packages = placement->machine_packages,
                                    .machine_numa_nodes = placement->machine_numa_nodes,
                                    .machine_cores = placement->machine_cores,
                                    .cpu_workers = (int)starpu_cpu_worker_get_count(),
                                    .hip_workers = (int)starpu_hip_worker_get_count(),
                                    .gpu_index = placement->gpu_index,
                                    .host_bytes = limit_on_memory(""),
                                    .device_bytes = placement->gpu.total_bytes};
    (void)gethostname(self.host, sizeof self.host - 1);
    (void)snprintf(self.processor, sizeof self.processor, "%s", placement->processor);
    (void)snprintf(self.cores, sizeof self.cores, "%s", placement->processor_list);
    (void)snprintf(self.scheduler, sizeof self.scheduler, "%s", starpu_sched_get_sched_policy()->policy_name);
    (void)snprintf(self.gpu_name, sizeof self.gpu_name, "%s", placement->gpu.name);
    (void)snprintf(self.gpu_bus_id, sizeof self.gpu_bus_id, "%s", placement->gpu.bus_id);
    return self;
}

void context_describe(struct context *context, struct rank_description *ranks)
{
    (void)context;
    ranks[ranks_self(ranks_world())] = describe_self();
    for (int rank = 1; rank < ranks_count(ranks_world()); rank++)
        ranks_pass(ranks_world(), &ranks[rank], sizeof *ranks, rank, 0);
    ranks_broadcast(ranks_world(), ranks, (size_t)ranks_count(ranks_world()) * sizeof *ranks);
}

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
