#include "runtime/machine/slurm_task.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct line {
    char text[256];
};

/* The rest of the first line of /proc/PROCESS/NAME that begins with `key`; empty if there is none. */
static struct line line_after(long process, const char *name, const char *key)
{
    struct line line, rest = {""};
    (void)snprintf(line.text, sizeof line.text, "/proc/%ld/%s", process, name);
    FILE *file = fopen(line.text, "re");
    while (file && !rest.text[0] && fgets(line.text, sizeof line.text, file))
        if (strncmp(line.text, key, strlen(key)) == 0)
            (void)snprintf(rest.text, sizeof rest.text, "%s", line.text + strlen(key));
    if (file)
        (void)fclose(file);
    return rest;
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
        const struct line step = line_after(process, "cmdline", "slurmstepd:");
        if (step.text[0])
            return strstr(step.text, ".batch]");
        if (in_terminal && has_job_control(process))
            return true;
    }
    return false;
}
