#include "runtime/machine/startup.h"

#include "base/error.h"
#include "base/grid.h"
#include "runtime/machine/describe.h"
#include "runtime/machine/folders.h"
#include "runtime/machine/ranks.h"

#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* docs/clusters.md has the measurements behind these. */
static const char default_scheduler[] = "lws";
enum {
    ONE_WORKER_BELOW_VOXELS = 2048,
    VOXELS_PER_WORKER = 16384,
    CORES_TO_SPARE_ONE = 8 /* from here on, the submitting thread gets a core of its own */
};

enum { MAX_BORROWED = 12 };

/* StarPU takes some settings only from the environment. We set those that the user has not, until it stops. */
static struct {
    const char *names[MAX_BORROWED];
    int count;
    cpu_set_t processors;
    bool has_processors;
} borrowed;

static void default_variable(const char *name, const char *value)
{
    if (!getenv(name) && setenv(name, value, 0) == 0)
        borrowed.names[borrowed.count++] = name;
}

static void give_back(void)
{
    while (borrowed.count > 0)
        unsetenv(borrowed.names[--borrowed.count]);
    if (borrowed.has_processors)
        sched_setaffinity(0, sizeof borrowed.processors, &borrowed.processors);
    borrowed.has_processors = false;
}

static int check_scheduler(void)
{
    const char *wanted = getenv("STARPU_SCHED");
    char known[1024] = "";
    if (!wanted || !*wanted || strcmp(wanted, "help") == 0 || getenv("STARPU_SCHED_LIB"))
        return STARCELL_OK;
    for (struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies(); *policy; policy++) {
        if (strcmp((*policy)->policy_name, wanted) == 0)
            return STARCELL_OK;
        const size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", (*policy)->policy_name);
    }
    return fail(STARCELL_ERR_ARGUMENT, "STARPU_SCHED is \"%s\"; StarPU knows %s", wanted, known);
}

/* Where the request or StarPU's own variables ask for a trace, or NULL. */
static const char *trace_folder(const struct context_request *request)
{
    const char *wanted = getenv("STARPU_FXT_TRACE");
    if (request->trace_folder)
        return request->trace_folder;
    return wanted && strtol(wanted, NULL, 10) > 0 && runtime_build().has_fxt ? getenv("STARPU_FXT_PREFIX") : NULL;
}

int startup_check(const struct context_request *request)
{
    TRY(check_scheduler());
    if (request->trace_folder && !runtime_build().has_fxt)
        return fail(STARCELL_ERR_RESOURCES, "a trace needs a StarPU built with FxT, as tools/build-starpu makes");
    const char *folder = trace_folder(request);
    return folder ? folders_prepare_trace(folder) : STARCELL_OK;
}

/* Waking further workers takes longer than the tasks of such a grid. */
static bool is_tiny(size_t voxels)
{
    return voxels > 0 && voxels / (size_t)ranks_count(ranks_world()) < ONE_WORKER_BELOW_VOXELS;
}

static int cpu_workers_for(const struct placement *placement, size_t voxels)
{
    const int cores = placement->core_count;
    int workers = cores - (placement->gpu_index >= 0 ? 2 : cores >= CORES_TO_SPARE_ONE);
    /* StarPU-MPI's thread polls while a message is under way. */
    if (ranks_count(ranks_world()) > 1 && (placement->gpu_index >= 0 || cores >= CORES_TO_SPARE_ONE))
        workers--;
    const size_t useful =
        is_tiny(voxels) ? 1 : MAX_STRAINS + voxels / (size_t)ranks_count(ranks_world()) / VOXELS_PER_WORKER;
    if (voxels > 0 && workers > 0 && useful < (size_t)workers)
        workers = (int)useful;
    return workers < 1 ? 1 : workers < STARPU_MAXCPUS ? workers : STARPU_MAXCPUS;
}

/* Threads inherit the rank's processors and move freely among them, unless the user binds StarPU's workers. */
static void confine_threads(const struct placement *placement)
{
    if (!getenv("STARPU_WORKERS_CPUID") && !getenv("STARPU_WORKERS_COREID"))
        default_variable("STARPU_WORKERS_NOBIND", "1");
    default_variable("STARPU_MPI_NOBIND", "1");
    borrowed.has_processors = sched_getaffinity(0, sizeof borrowed.processors, &borrowed.processors) == 0;
    if (borrowed.has_processors)
        sched_setaffinity(0, sizeof placement->processors, &placement->processors);
}

static void configure(struct starpu_conf *conf, const struct placement *placement,
                      const struct context_request *request)
{
    starpu_conf_init(conf);
    conf->precedence_over_environment_variables = 1;
    /* The regularisation needs a CPU worker even if the user asks for none. */
    if (conf->ncpus == 0 || (is_tiny(request->voxels) && !request->tiled))
        conf->ncpus = 1;
    else if (conf->ncpus < 0)
        conf->ncpus = cpu_workers_for(placement, request->voxels);
    if (!conf->sched_policy_name || !*conf->sched_policy_name)
        conf->sched_policy_name = default_scheduler;
    conf->ncuda = conf->nopencl = 0;
    conf->nhip = placement->gpu_index >= 0;
    conf->use_explicit_workers_hip_gpuid = placement->gpu_index >= 0;
    conf->workers_hip_gpuid[0] = placement->gpu_index >= 0 ? (unsigned)placement->gpu_index : 0;
    conf->will_use_mpi = ranks_count(ranks_world()) > 1;
    conf->catch_signals = 0;
}

int startup_begin(const struct placement *placement, const struct context_request *request)
{
    const char *models = NULL;
    TRY(folders_prepare_models(&models));
    if (models)
        default_variable("STARPU_PERF_MODEL_DIR", models);
    default_variable("STARPU_SILENT", "1");
    /* hwloc finds PCI devices without this plug-in, which adds their names and leaks 0.6 MB of them at each start. */
    default_variable("HWLOC_COMPONENTS", "-pci");
    if (request->trace_folder) {
        unsetenv("STARPU_FXT_TRACE");
        unsetenv("STARPU_FXT_PREFIX");
        default_variable("STARPU_FXT_TRACE", "1");
        default_variable("STARPU_FXT_PREFIX", request->trace_folder);
    }
    confine_threads(placement);
    struct starpu_conf conf;
    configure(&conf, placement, request);
    const int code = starpu_init(&conf);
    if (code == 0)
        return STARCELL_OK;
    give_back();
    return fail(STARCELL_ERR_RESOURCES, "StarPU did not start: %s", strerror(-code));
}

void startup_end(void)
{
    /* Once anyone has called starpu_mpi_init_conf, every later end of StarPU-MPI ends StarPU too. */
    if (starpu_is_initialized())
        starpu_shutdown();
    give_back();
}
