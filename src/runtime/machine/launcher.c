#include "runtime/machine/launcher.h"

#include "base/error.h"
#include "runtime/machine/slurm_task.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* -1 unless the variable holds a count or an index. */
static int number_in(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    char *end = NULL;
    const long number = text ? strtol(text, &end, 10) : -1;
    return end != text && number >= 0 && number < INT_MAX ? (int)number : -1;
}

/* Innermost first, since they run inside each other. SLURM_NTASKS is set in a batch script too, where one copy runs. */
static const struct launcher {
    const char *sign, *size, *rank;
    const char *local_size; /* the copies on this node */
    bool may_be_srun;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", NULL, false},
    {"MPI_LOCALNRANKS", "PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS", false}, /* MPICH's and Intel's mpiexec */
    {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK", NULL, false},
    {"FLUX_JOB_SIZE", "FLUX_JOB_SIZE", "FLUX_TASK_RANK", NULL, false},
    {"PMI_SIZE", "PMI_SIZE", "PMI_RANK", NULL, true},
    {"PALS_RANKID", NULL, "PALS_RANKID", "PALS_LOCAL_SIZE", true},
    {"PALS_LOCAL_SIZE", NULL, "PALS_RANKID", "PALS_LOCAL_SIZE", true},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_RANK", NULL, true},
    {"SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", NULL, true},
};
enum { LAUNCHER_COUNT = sizeof launchers / sizeof launchers[0] };

static struct launch launch_by(const struct launcher *launcher)
{
    const int size = number_in(launcher->size), rank = number_in(launcher->rank);
    const int local_size = number_in(launcher->local_size);
    struct launch launch = {size == 1 ? LAUNCH_ALONE : LAUNCH_MPI, size, rank < 0 ? 0 : rank, launcher->size};
    if (size > 0)
        return launch;
    /* Only MPI can tell the number. */
    launch.least_copies = local_size > launch.rank ? local_size : launch.rank + 1;
    launch.variable = local_size > launch.rank ? launcher->local_size : launcher->rank;
    return launch;
}

static struct launch launch_in_environment(void)
{
    const struct launcher *launcher = launchers;
    while (launcher < launchers + LAUNCHER_COUNT && number_in(launcher->sign) < 0)
        launcher++;
    if (launcher == launchers + LAUNCHER_COUNT || (launcher->may_be_srun && slurm_runs_one_copy()))
        return (struct launch){LAUNCH_ALONE, 1, 0, NULL};
    struct launch launch = launch_by(launcher);
    if (launch.kind == LAUNCH_MPI && strcmp(launcher->sign, "SLURM_STEP_NUM_TASKS") == 0)
        launch.kind = LAUNCH_STRANDED;
    return launch;
}

int launcher_detect(struct launch *launch)
{
    const char *wish = getenv("STARCELL_MPI");
    *launch = launch_in_environment();
    if (!wish || !*wish)
        return STARCELL_OK;
    if (strcmp(wish, "0") == 0)
        *launch = (struct launch){LAUNCH_APART, 1, 0, NULL};
    else if (strcmp(wish, "1") == 0)
        launch->kind = LAUNCH_MPI;
    else
        return fail(STARCELL_ERR_ARGUMENT, "STARCELL_MPI is \"%s\"; it must be 0 to run alone, or 1 to start MPI",
                    wish);
    return STARCELL_OK;
}

int launcher_rank(void)
{
    struct launch launch;
    return launcher_detect(&launch) == STARCELL_OK ? launch.rank : 0;
}
