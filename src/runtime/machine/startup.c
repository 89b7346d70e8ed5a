#include "runtime/machine/startup.h"

#include "base/error.h"
#include "runtime/machine/callers_starpu.h"
#include "runtime/machine/communicator.h"
#include "runtime/machine/describe.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/model_folder.h"
#include "runtime/machine/standard_streams.h"

#include <signal.h>
#include <starpu_mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* docs/clusters.md has the measurements behind it. */
static const char default_scheduler[] = "lws";

const char starpus_trace_folder[] = "/tmp";

enum { MAX_VARIABLES = 16 };

static struct state {
    bool owns_workers, owns_exchanges;
    /* StarPU takes some settings only from the environment. They get the user's values back when it stops. */
    struct variable {
        const char *name;
        char *users_value;
    } variables[MAX_VARIABLES];
    int variable_count;
    pid_t thread; /* that started StarPU, if its affinity was changed */
    cpu_set_t affinity;
} state;

/* NULL removes the variable. */
static void put_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

static void set_variable(const char *name, const char *value)
{
    const char *old = getenv(name);
    state.variables[state.variable_count++] = (struct variable){name, old ? strdup(old) : NULL};
    put_variable(name, value);
}

static void default_variable(const char *name, const char *value)
{
    if (!getenv(name))
        set_variable(name, value);
}

static const char *users_variable(const char *name)
{
    for (int i = 0; i < state.variable_count; i++)
        if (strcmp(state.variables[i].name, name) == 0)
            return state.variables[i].users_value;
    return getenv(name);
}

/* Undoes the changes after the first `kept`. */
static void restore_variables(int kept)
{
    while (state.variable_count > kept) {
        const struct variable *changed = &state.variables[--state.variable_count];
        put_variable(changed->name, changed->users_value);
        free(changed->users_value);
    }
}

static void restore_process(void)
{
    restore_variables(0);
    if (state.thread && tgkill(getpid(), state.thread, 0) == 0)
        sched_setaffinity(state.thread, sizeof state.affinity, &state.affinity);
    state = (struct state){0};
}

int startup_check_scheduler(void)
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

const char *startup_trace_folder(const struct context_request *request)
{
    const char *wanted = users_variable("STARPU_FXT_TRACE"), *folder = users_variable("STARPU_FXT_PREFIX");
    if (request->trace_folder)
        return request->trace_folder;
    if (!wanted || strtol(wanted, NULL, 10) <= 0 || !runtime_build().has_fxt)
        return NULL;
    return folder ? folder : starpus_trace_folder;
}

/* Threads inherit the rank's processors and move freely among them, unless the user binds StarPU's workers. */
static void confine_threads(const cpu_set_t *processors)
{
    if (!getenv("STARPU_WORKERS_CPUID") && !getenv("STARPU_WORKERS_COREID"))
        default_variable("STARPU_WORKERS_NOBIND", "1");
    default_variable("STARPU_MPI_NOBIND", "1");
    if (sched_getaffinity(0, sizeof state.affinity, &state.affinity) != 0)
        return;
    state.thread = gettid();
    sched_setaffinity(0, sizeof *processors, processors);
}

static void configure(struct starpu_conf *conf, const struct startup *startup)
{
    starpu_conf_init(conf);
    conf->precedence_over_environment_variables = 1;
    conf->ncpus = startup->cpu_workers;
    if (!conf->sched_policy_name || !*conf->sched_policy_name)
        conf->sched_policy_name = default_scheduler;
    conf->ncuda = conf->nopencl = conf->nhip = 0;
    conf->use_explicit_workers_hip_gpuid = startup->gpus != 0;
    for (unsigned gpu = 0; gpu < 64; gpu++)
        if (startup->gpus >> gpu & 1)
            conf->workers_hip_gpuid[conf->nhip++] = gpu;
    conf->will_use_mpi = startup->exchanges;
    conf->catch_signals = 0;
}

static bool uses_codelet_models(const struct starpu_conf *conf)
{
    static const char *const blind_schedulers[] = {"lws", "ws", "eager", "prio", "random"};
    for (size_t i = 0; i < sizeof blind_schedulers / sizeof blind_schedulers[0]; i++)
        if (strcmp(conf->sched_policy_name, blind_schedulers[i]) == 0)
            return conf->calibrate > 0;
    return true;
}

/* StarPU fixes its folders when it is first asked for them. It would also search the user's home, and it warns if its
 * installation lacks a folder of sample models, even under STARPU_SILENT. */
static void direct_models_to(const char *folder)
{
    const int kept = state.variable_count;
    set_variable("STARPU_PERF_MODEL_DIR", folder);
    set_variable("XDG_CACHE_HOME", folder);
    standard_streams_silence(starpu_perfmodel_directory);
    restore_variables(kept);
}

static int start_workers(struct starpu_conf *conf)
{
    const char *models = NULL;
    const bool with_codelets = uses_codelet_models(conf);
    TRY(model_folder_open(&models, with_codelets));
    direct_models_to(models);
    (void)gpu_count(); /* StarPU starts HIP even for no GPU, which a forked child has to know */
    const int kept = state.variable_count;
    set_variable("STARPU_WORKERS_HIPID", NULL); /* it would override the GPUs that were chosen and checked */
    const int code = starpu_init(conf);
    restore_variables(kept);
    state.owns_workers = code == 0;
    /* So that a killed run leaves nothing behind. */
    if (!with_codelets)
        model_folder_close();
    if (code == 0)
        return STARCELL_OK;
    starpu_perfmodel_free_sampling();
    return fail(STARCELL_ERR_RESOURCES, "StarPU did not start: %s", strerror(-code));
}

int startup_begin(const struct startup *startup)
{
    if (starpu_is_initialized())
        return STARCELL_OK;
    default_variable("STARPU_SILENT", "1");
    /* hwloc finds PCI devices without this plug-in, which adds their names and leaks 0.6 MB of them at each start. */
    default_variable("HWLOC_COMPONENTS", "-pci");
    if (startup->trace_folder) {
        set_variable("STARPU_FXT_TRACE", "1");
        set_variable("STARPU_FXT_PREFIX", startup->trace_folder);
    }
    /* StarPU aborts if it is told both to give each worker a thread and to give each GPU one. */
    if (startup->streams > 1 && !getenv("STARPU_HIP_THREAD_PER_DEV")) {
        char streams[16];
        (void)snprintf(streams, sizeof streams, "%d", startup->streams);
        default_variable("STARPU_NWORKER_PER_HIP", streams);
        default_variable("STARPU_HIP_THREAD_PER_WORKER", "1");
    }
    confine_threads(&startup->processors);
    struct starpu_conf conf;
    configure(&conf, startup);
    return start_workers(&conf);
}

int startup_finish(const struct startup *startup)
{
    if (startup->exchanges && (state.owns_workers || !callers_exchanges_run())) {
        if (starpu_mpi_init_comm(NULL, NULL, 0, ranks_task_communicator()) != 0)
            return fail(STARCELL_ERR_RUNTIME, "StarPU-MPI did not start");
        state.owns_exchanges = true;
    }
    /* StarPU's threads exist now. This one keeps off the processors that only other threads' problems brought. */
    cpu_set_t own;
    CPU_AND(&own, &state.affinity, &startup->processors);
    if (state.thread && !CPU_EQUAL(&own, &startup->processors))
        sched_setaffinity(0, sizeof own, &own);
    return STARCELL_OK;
}

void startup_end(void)
{
    model_folder_make_room();
    if (state.owns_exchanges)
        starpu_mpi_shutdown_comm(ranks_task_communicator());
    /* Once anyone has called starpu_mpi_init_conf, every later end of StarPU-MPI ends StarPU too. */
    if (state.owns_workers && starpu_is_initialized()) {
        starpu_task_wait_for_all();
        starpu_shutdown();
    }
    model_folder_close();
    restore_process();
}

bool startup_owns_workers(void)
{
    return state.owns_workers;
}

bool startup_shares_exchanges(void)
{
    return !state.owns_exchanges;
}
