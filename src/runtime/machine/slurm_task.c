#include "runtime/machine/slurm_task.h"

#include "runtime/machine/system_files.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct system_line line_after(long process, const char *name, const char *key)
{
    char folder[32];
    (void)snprintf(folder, sizeof folder, "/proc/%ld", process);
    return system_line_after(folder, name, key);
}

/* A shell at a prompt cannot be suspended, unlike one that runs a script. */
static bool has_job_control(long process)
{
    return strtoull(line_after(process, "status", "SigIgn:").text, NULL, 16) >> (SIGTSTP - 1) & 1;
}

static bool has_terminal(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

bool slurm_runs_one_copy(void)
{
    if (!getenv("SLURM_STEP_NUM_TASKS"))
        return false;
    /* A further srun inherits the variable, but not the terminal. */
    const bool in_terminal = getenv("SLURM_PTY_PORT") && has_terminal();
    for (long process = getppid(); process > 1;
         process = strtol(line_after(process, "status", "PPid:").text, NULL, 10)) {
        const struct system_line step = line_after(process, "cmdline", "slurmstepd:");
        if (step.text[0])
            return strstr(step.text, ".batch]");
        if (in_terminal && has_job_control(process))
            return true;
    }
    return false;
}
