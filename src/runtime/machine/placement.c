#include "runtime/machine/placement.h"

#include "base/error.h"
#include "base/grid.h"
#include "runtime/machine/communicator.h"
#include "runtime/machine/gpu_choice.h"
#include "runtime/machine/late_notice.h"
#include "runtime/machine/sharing.h"
#include "runtime/machine/system_limits.h"

#include <hwloc/glibc-sched.h>
#include <math.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* docs/clusters.md has the measurements behind these. */
enum {
    ONE_WORKER_BELOW_VOXELS = 2048,
    VOXELS_PER_WORKER = 16384,
    MOST_STREAMS = 8,
    CORES_PER_STREAM = 2,  /* a HIP worker polls while its task runs */
    CORES_TO_SPARE_ONE = 8 /* from here on, the submitting thread gets a core of its own */
};

struct machine {
    struct ranks *ranks;
    hwloc_topology_t topology;
    cpu_set_t *masks;
    hwloc_bitmap_t *allowed, *shares; /* per rank of this machine */
};

static int machine_open(struct machine *machine, bool with_devices)
{
    if (hwloc_topology_init(&machine->topology) != 0)
        return fail(STARCELL_ERR_RESOURCES, "hwloc did not start");
    /* This plug-in only adds the devices' names, and leaks them. */
    (void)hwloc_topology_set_components(machine->topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "pci");
    if (with_devices)
        hwloc_topology_set_io_types_filter(machine->topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if (hwloc_topology_load(machine->topology) != 0)
        return fail(STARCELL_ERR_RESOURCES, "hwloc cannot read this machine's topology");
    const size_t count = (size_t)node_count(machine->ranks);
    machine->masks = calloc(count, sizeof *machine->masks);
    machine->allowed = calloc(2 * count, sizeof(hwloc_bitmap_t));
    bool whole = machine->masks && machine->allowed;
    for (size_t i = 0; whole && i < 2 * count; i++)
        whole = (machine->allowed[i] = hwloc_bitmap_alloc()) != NULL;
    if (!whole)
        return fail(STARCELL_ERR_RESOURCES, "out of memory for the processor sets of %zu ranks", count);
    machine->shares = machine->allowed + count;
    return STARCELL_OK;
}

static void machine_close(struct machine *machine)
{
    for (int i = 0; machine->allowed && i < 2 * node_count(machine->ranks); i++)
        hwloc_bitmap_free(machine->allowed[i]);
    free(machine->allowed);
    free(machine->masks);
    if (machine->topology)
        hwloc_topology_destroy(machine->topology);
}

/* The affinity mask reflects the launcher's binding, taskset and the cpuset of the control group. */
static void choose_cores(struct placement *placement, struct machine *machine)
{
    hwloc_topology_t topology = machine->topology;
    cpu_set_t mine;
    if (sched_getaffinity(0, sizeof mine, &mine) != 0)
        hwloc_cpuset_to_glibc_sched_affinity(topology, hwloc_topology_get_allowed_cpuset(topology), &mine, sizeof mine);
    node_gather(machine->ranks, &mine, sizeof mine, machine->masks);
    for (int r = 0; r < node_count(machine->ranks); r++)
        hwloc_cpuset_from_glibc_sched_affinity(topology, machine->allowed[r], &machine->masks[r], sizeof mine);
    share_cores(topology, node_count(machine->ranks), machine->allowed, machine->shares);
    hwloc_const_bitmap_t share = machine->shares[node_self(machine->ranks)];
    /* Ranks in separate cpusets each see only their own cores. */
    if (hwloc_bitmap_iszero(share))
        share = machine->allowed[node_self(machine->ranks)];
    hwloc_cpuset_to_glibc_sched_affinity(topology, share, &placement->processors, sizeof mine);
    hwloc_bitmap_list_snprintf(placement->processor_list, sizeof placement->processor_list, share);
    placement->core_count =
        (int)fmax(1, fmin(count_cores(topology, share), ceil(limit_on_cores("") / node_count(machine->ranks))));
}

static void describe_machine(struct placement *placement, hwloc_topology_t topology)
{
    placement->machine_packages = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE);
    placement->machine_numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
    placement->machine_cores = count_cores(topology, hwloc_topology_get_topology_cpuset(topology));
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = hwloc_obj_get_info_by_name(package ? package : hwloc_get_root_obj(topology), "CPUModel");
    (void)snprintf(placement->processor, sizeof placement->processor, "%s", model ? model : "unknown");
}

/* Returns its place in the list. */
static int closest_gpu(const struct machine *machine, const struct usable_gpus *gpus)
{
    hwloc_const_bitmap_t near[MAX_GPUS];
    for (int g = 0; g < gpus->count; g++) {
        hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(machine->topology, gpus->description[g].bus_id);
        near[g] = device ? hwloc_get_non_io_ancestor_obj(machine->topology, device)->cpuset
                         : hwloc_topology_get_topology_cpuset(machine->topology);
    }
    return share_gpus(node_self(machine->ranks), machine->shares, gpus->count, near);
}

static void choose_gpu(struct placement *placement, const struct machine *machine, const struct usable_gpus *gpus)
{
    const int chosen = gpus->count > 1 ? closest_gpu(machine, gpus) : 0;
    placement->gpu_index = gpus->index[chosen];
    placement->gpu = gpus->description[chosen];
}

/* Ranks wait for each other at every halo, so one that has to wait for a core holds up all. */
static void remark_on_crowding(const struct machine *machine)
{
    const int ranks = node_count(machine->ranks);
    const bool crowded =
        ranks > 1 && (shares_overlap(machine->topology, ranks, machine->shares) || limit_on_cores("") < ranks);
    if (ranks_any(machine->ranks, crowded))
        late_notice("some ranks share a core, which slows all of them down; start fewer ranks on a machine, or give "
                    "them more cores (srun --cpus-per-task, mpirun --bind-to)");
}

static double usable_cores(void)
{
    cpu_set_t mine;
    struct starpu_conf users;
    starpu_conf_init(&users);
    const int allowed = sched_getaffinity(0, sizeof mine, &mine) == 0 ? CPU_COUNT(&mine) : 1;
    return fmax(1, fmin(users.ncpus >= 0 ? users.ncpus : allowed, limit_on_cores("")));
}

bool gpu_pays(const struct context_request *request, double cores)
{
    /* On grids this small, more cores gain far less than their number. */
    return request->any_worker || (double)request->voxels >= request->gpu_pays_from * sqrt(cores);
}

bool gpu_is_wanted(const struct context_request *request)
{
    return request->device == DEVICE_GPU || (request->device == DEVICE_AUTO && gpu_pays(request, usable_cores()));
}

int placement_choose(struct placement *placement, struct ranks *ranks, const struct context_request *asked)
{
    *placement = (struct placement){.gpu_index = -1};
    /* Before HIP is asked for its GPUs, which is a good part of their start. */
    struct context_request settled = *asked;
    const struct context_request *request = &settled;
    if (!ranks_any(ranks, gpu_is_wanted(asked)))
        settled.device = DEVICE_CPU;
    const struct gpu_inventory inventory = gpu_inventory_for(request);
    struct usable_gpus gpus;
    TRY(ranks_agree(ranks, gpus_find_usable(&gpus, &inventory, request)));
    const bool all_have_one = ranks_minimum(ranks, gpus.count) > 0;
    if (!all_have_one && ranks_any(ranks, gpus.count > 0))
        late_notice("some ranks have no GPU, so all run on their CPUs");
    struct machine machine = {.ranks = ranks};
    const int status = ranks_agree(ranks, machine_open(&machine, gpus.count > 1));
    if (status == STARCELL_OK && machine.shares) {
        choose_cores(placement, &machine);
        remark_on_crowding(&machine);
        describe_machine(placement, machine.topology);
        if (all_have_one)
            choose_gpu(placement, &machine, &gpus);
    }
    machine_close(&machine);
    return status;
}

int placement_cpu_workers(const struct placement *placement, int rank_count, const struct context_request *request)
{
    const size_t voxels = request->voxels / (size_t)rank_count;
    /* Waking further workers takes longer than the tasks of such a grid. */
    const bool tiny = request->voxels > 0 && voxels < ONE_WORKER_BELOW_VOXELS;
    struct starpu_conf users;
    starpu_conf_init(&users);
    /* The regularisation needs a CPU worker even if the user asks for none. */
    if (users.ncpus >= 0)
        return users.ncpus == 0 || (tiny && !request->tiled) ? 1 : users.ncpus;

    const int cores = placement->core_count;
    int workers = cores - (placement->gpu_index >= 0 ? 2 : cores >= CORES_TO_SPARE_ONE);
    /* StarPU-MPI's thread polls while a message is under way. */
    if (rank_count > 1 && (placement->gpu_index >= 0 || cores >= CORES_TO_SPARE_ONE))
        workers--;
    const size_t useful = tiny ? 1 : MAX_STRAINS + voxels / VOXELS_PER_WORKER;
    if (request->voxels > 0 && workers > 0 && useful < (size_t)workers)
        workers = (int)useful;
    return workers < 1 ? 1 : workers < STARPU_MAXCPUS ? workers : STARPU_MAXCPUS;
}

int placement_streams(const struct placement *placement, const struct context_request *request)
{
    return (int)fmax(1, fmin(fmin(request->guests, MOST_STREAMS), (double)placement->core_count / CORES_PER_STREAM));
}

int placement_of_guest(struct placement *placement, const struct placement *host, const struct context_request *request)
{
    *placement = *host;
    if (!gpu_is_wanted(request))
        placement->gpu_index = -1;
    if (request->device == DEVICE_GPU && host->gpu_index < 0)
        return fail(STARCELL_ERR_RESOURCES, "compute.device asks for a GPU, but none is usable");
    if (request->device == DEVICE_GPU && request->gpu_index >= 0 && request->gpu_index != host->gpu_index)
        return fail(
            STARCELL_ERR_RESOURCES,
            "compute.device asks for GPU %d, but the designs of one rank share GPU %d; start a rank for each GPU",
            request->gpu_index, host->gpu_index);
    return STARCELL_OK;
}

struct rank_description placement_describe(const struct placement *placement, int cpu_workers)
{
    struct rank_description self = {.core_count = placement->core_count,
                                    .machine_packages = placement->machine_packages,
                                    .machine_numa_nodes = placement->machine_numa_nodes,
                                    .machine_cores = placement->machine_cores,
                                    .cpu_workers = cpu_workers,
                                    .hip_workers = placement->gpu_index >= 0,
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
