#include "runtime/machine/callers_starpu.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static bool holds_line(const char *path, const char *line)
{
    char found[32];
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const bool holds = fgets(found, sizeof found, file) && strcmp(found, line) == 0;
    (void)fclose(file);
    return holds;
}

/* StarPU 1.4 has no call that tells, but gives the thread of StarPU-MPI a name. */
bool callers_exchanges_run(void)
{
    glob_t names;
    bool found = false;
    if (glob("/proc/self/task/*/comm", GLOB_NOSORT, NULL, &names) == 0)
        for (size_t i = 0; i < names.gl_pathc && !found; i++)
            found = holds_line(names.gl_pathv[i], "MPI\n");
    globfree(&names);
    return found;
}
