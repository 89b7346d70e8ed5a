#include "runtime/machine/launcher.h"

#include <limits.h>
#include <stdlib.h>

struct launch launcher_detect(void)
{
    /* Innermost launcher first. SLURM_NTASKS is set in a batch script too, where only one copy runs. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",      "MV2_COMM_WORLD_SIZE",
                                            "PALS_LOCAL_SIZE",      "FLUX_JOB_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < sizeof variables / sizeof variables[0]; i++) {
        const char *text = getenv(variables[i]);
        const long copies = text ? strtol(text, NULL, 10) : 0;
        if (copies > 0 && copies <= INT_MAX)
            return (struct launch){(int)copies, variables[i]};
    }
    /* PMIx does not give the number in the environment; only MPI can tell. */
    return (struct launch){getenv("PMIX_RANK") ? 0 : 1, "PMIX_RANK"};
}
