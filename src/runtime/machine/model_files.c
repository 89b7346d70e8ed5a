#include "runtime/machine/model_files.h"

#include "runtime/machine/folders.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct host {
    char name[HOST_NAME_MAX + 1];
};

/* As StarPU names its files. */
static struct host this_host(void)
{
    struct host host = {""};
    const char *chosen = getenv("STARPU_HOSTNAME");
    if (chosen && *chosen)
        (void)snprintf(host.name, sizeof host.name, "%s", chosen);
    else if (gethostname(host.name, sizeof host.name) == 0)
        host.name[strcspn(host.name, ".")] = '\0';
    return host;
}

/* Up to the first zero byte; NULL if there is nothing. The caller frees it. */
static char *read_text(const char *path)
{
    char *text = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "re");
    const bool read = file && getdelim(&text, &room, '\0', file) > 0;
    if (file)
        (void)fclose(file);
    if (read)
        return text;
    free(text);
    return NULL;
}

/* A codelet's file has an empty line after its version, and one after each combination of devices. */
static bool codelet_is_whole(const char *text)
{
    static const char heading[] = "# number of combinations\n";
    const char *count = strstr(text, heading);
    long missing = count && count[strlen(heading)] ? strtol(count + strlen(heading), NULL, 10) : -1;
    for (const char *at = count; at && (at = strstr(at + 1, "\n\n"));)
        missing--;
    return missing == 0;
}

/* StarPU itself finds damage in the bus's other files, and measures again. */
static bool is_whole(const char *name, const char *text)
{
    if (!text || !*text || text[strlen(text) - 1] != '\n')
        return false;
    if (fnmatch("*.config", name, 0) == 0)
        return strstr(text, "# Number of CPUs\n");
    if (fnmatch("*.affinity", name, 0) == 0)
        return strstr(text, "# GPU\tNUMA0") == text;
    const struct host host = this_host();
    const size_t length = strlen(host.name);
    const bool of_bus = strncmp(name, host.name, length) == 0 && name[length] == '.';
    return of_bus || codelet_is_whole(text);
}

/* Returns errno's value, or 0. A damaged file is passed over. */
static int copy_file(const char *from, const char *to, const char *name)
{
    const struct path source = folders_path(from, name), target = folders_path(to, name);
    char *text = read_text(source.text), *old = read_text(target.text), hidden[NAME_MAX + 32];
    int cause = 0;
    if (is_whole(name, text) && !(old && strcmp(old, text) == 0)) {
        (void)snprintf(hidden, sizeof hidden, ".%s.%ld", name, (long)getpid());
        const struct path part = folders_path(to, hidden);
        if (!folders_make_writable(to) || !folders_write_new_file(part.text, text, strlen(text)) ||
            rename(part.text, target.text) != 0) {
            cause = errno;
            (void)unlink(part.text);
        }
    }
    free(text);
    free(old);
    return cause;
}

/* Copies bus/HOST.*, or codelets/VERSION/SYMBOL.HOST. Returns the last failure's errno, or 0. */
/* NOLINTNEXTLINE(misc-no-recursion): into the versions' folders */
static int copy_models(const char *from, const char *to, const char *folder, const char *pattern)
{
    const struct path source = folders_path(from, folder), target = folders_path(to, folder);
    int cause = 0;
    DIR *entries = opendir(source.text);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        int failure = 0;
        if (strcmp(folder, "codelets") == 0 && !name[strspn(name, "0123456789")])
            failure = copy_models(source.text, target.text, name, pattern);
        else if (fnmatch(pattern, name, FNM_PERIOD) == 0)
            failure = copy_file(source.text, target.text, name);
        cause = failure ? failure : cause;
    }
    if (entries)
        closedir(entries);
    return cause;
}

int model_files_copy(const char *from, const char *to, bool with_codelets)
{
    char bus[HOST_NAME_MAX + 3], codelets[sizeof bus];
    (void)snprintf(bus, sizeof bus, "%s.*", this_host().name);
    (void)snprintf(codelets, sizeof codelets, "*.%s", this_host().name);
    const int cause = copy_models(from, to, "bus", bus);
    return cause || !with_codelets ? cause : copy_models(from, to, "codelets", codelets);
}

enum bus_model model_files_find_bus(const char *folder)
{
    char name[HOST_NAME_MAX + 16];
    (void)snprintf(name, sizeof name, "bus/%s.config", this_host().name);
    const struct path config = folders_path(folder, name);
    if (access(config.text, F_OK) != 0)
        return BUS_MODEL_ABSENT;
    char *text = read_text(config.text);
    const bool whole = is_whole(name, text);
    free(text);
    return whole ? BUS_MODEL_WHOLE : BUS_MODEL_UNFINISHED;
}
