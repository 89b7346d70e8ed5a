#include "runtime/machine/system_limits.h"

#include "runtime/machine/system_files.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Number `column`, from 0, after `key` on the first line that starts with it; NAN if there is none. */
static double number_in(const char *folder, const char *name, const char *key, int column)
{
    struct system_line line = system_line_after(folder, name, key);
    bool found = true;
    double value = NAN;
    char *end = line.text;
    for (int i = 0; found && i <= column; i++) {
        const char *start = end;
        value = strtod(start, &end);
        found = end != start;
    }
    return found ? value : NAN;
}

/* These two read a control group of version 2 or 1. fmin passes over the NAN of a missing limit. */
static double group_cores(const char *group)
{
    const double old_quota = number_in(group, "cpu.cfs_quota_us", "", 0);
    return fmin(number_in(group, "cpu.max", "", 0) / number_in(group, "cpu.max", "", 1),
                old_quota > 0 ? old_quota / number_in(group, "cpu.cfs_period_us", "", 0) : NAN);
}

static double group_statistic(const char *group, const char *key, const char *old_key)
{
    return fmax(0, fmax(number_in(group, "memory.stat", key, 0), number_in(group, "memory.stat", old_key, 0)));
}

static double group_memory(const char *group)
{
    /* The page cache counts as used, but gives way. Its shared memory, such as a /tmp in RAM, has nowhere to go. */
    const double cache =
        fmax(0, group_statistic(group, "file ", "total_cache ") - group_statistic(group, "shmem ", "total_shmem "));
    return cache +
           fmin(number_in(group, "memory.max", "", 0) - number_in(group, "memory.current", "", 0),
                number_in(group, "memory.limit_in_bytes", "", 0) - number_in(group, "memory.usage_in_bytes", "", 0));
}

/* The least `limit` of the process's groups and all their ancestors. */
static double least_of_groups(const char *root, double (*limit)(const char *group))
{
    double least = INFINITY;
    FILE *file = system_file_open(root, "proc/self/cgroup");
    char line[PATH_MAX / 2], group[PATH_MAX];
    while (file && fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':'), *path = controllers ? strchr(controllers + 1, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            *end = '\0';
            if (snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s%s", root, controllers + 1, path) < (int)sizeof group)
                least = fmin(least, limit(group));
        }
    }
    if (file)
        (void)fclose(file);
    return least;
}

double limit_on_cores(const char *root)
{
    return least_of_groups(root, group_cores);
}

double limit_on_memory(const char *root)
{
    return fmin(least_of_groups(root, group_memory), 1024 * number_in(root, "proc/meminfo", "MemAvailable:", 0));
}

double limit_on_address_space(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return (double)limit.rlim_cur - fmax(0, 1024 * number_in("", "proc/self/status", "VmSize:", 0));
}
