#include "runtime/machine/system_files.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

FILE *system_file_open(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

struct system_line system_line_after(const char *folder, const char *name, const char *key)
{
    FILE *file = system_file_open(folder, name);
    struct system_line line, rest;
    bool found = false;
    while (file && !found && fgets(line.text, sizeof line.text, file))
        found = strncmp(line.text, key, strlen(key)) == 0;
    if (file)
        (void)fclose(file);
    (void)snprintf(rest.text, sizeof rest.text, "%s", found ? line.text + strlen(key) : "");
    return rest;
}
