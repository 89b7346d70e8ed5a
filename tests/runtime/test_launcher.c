/* What is read from the environments that launchers leave. .ci/check-slurm tries a real Slurm, and its terminals. */
#include "runtime/machine/launcher.h"
#include "tests/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(const char *environment, int kind, int least_copies, int rank)
{
    static char words[256];
    clearenv();
    snprintf(words, sizeof words, "%s", environment);
    for (char *rest = words, *word; (word = strtok_r(rest, " ", &rest));)
        putenv(word);
    struct launch launch;
    REQUIRE_OK(launcher_detect(&launch));
    const bool right = (int)launch.kind == kind && launch.least_copies == least_copies && launch.rank == rank;
    if (!right)
        printf("\n%s gives kind %d, %d copies and rank %d\n", environment, launch.kind, launch.least_copies,
               launch.rank);
    CU_ASSERT(right);
    CU_ASSERT(least_copies == 1 || getenv(launch.variable));
}

static void one_copy_starts_no_mpi(void)
{
    expect("", LAUNCH_ALONE, 1, 0);
    expect("SLURM_NTASKS=4 SLURM_PROCID=0", LAUNCH_ALONE, 1, 0);
    expect("SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0", LAUNCH_ALONE, 1, 0);
    expect("OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0 SLURM_STEP_NUM_TASKS=2", LAUNCH_ALONE, 1, 0);
    expect("PMI_SIZE= SLURM_STEP_NUM_TASKS=many", LAUNCH_ALONE, 1, 0);
}

static void the_innermost_launcher_counts(void)
{
    expect("OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_RANK=5 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1", LAUNCH_MPI, 8, 5);
    expect("MPI_LOCALNRANKS=1 PMI_SIZE=4 PMI_RANK=3 SLURM_STEP_NUM_TASKS=1", LAUNCH_MPI, 4, 3);
    expect("PMIX_RANK=2 SLURM_STEP_NUM_TASKS=4", LAUNCH_MPI, 4, 2);
    expect("PMIX_RANK=0", LAUNCH_MPI, 1, 0);
    expect("SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1", LAUNCH_STRANDED, 2, 1);
}

static void pals_counts_the_ranks_of_one_node(void)
{
    expect("PALS_LOCAL_SIZE=1", LAUNCH_MPI, 1, 0);
    expect("PALS_LOCAL_SIZE=1 PALS_RANKID=0", LAUNCH_MPI, 1, 0);
    expect("PALS_LOCAL_SIZE=1 PALS_RANKID=6", LAUNCH_MPI, 7, 6);
    expect("PALS_LOCAL_SIZE=4 PALS_RANKID=1", LAUNCH_MPI, 4, 1);
    expect("PALS_LOCAL_SIZE=1 PALS_RANKID=1 PMI_SIZE=16 PMI_RANK=1", LAUNCH_MPI, 16, 1);
}

static void the_user_has_the_last_word(void)
{
    expect("STARCELL_MPI=0 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_RANK=5", LAUNCH_APART, 1, 0);
    expect("STARCELL_MPI=1", LAUNCH_MPI, 1, 0);
    expect("STARCELL_MPI=1 SLURM_STEP_NUM_TASKS=2", LAUNCH_MPI, 2, 0);
}

int main(void)
{
    const struct test tests[] = {TEST(one_copy_starts_no_mpi), TEST(the_innermost_launcher_counts),
                                 TEST(pals_counts_the_ranks_of_one_node), TEST(the_user_has_the_last_word)};
    return RUN_TESTS("launcher", tests);
}
