#include "runtime/machine/folders.h"

#include "base/error.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct path folders_path(const char *folder, const char *name)
{
    struct path path;
    if (!*folder || snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

bool folders_write_new_file(const char *path, const char *text, size_t size)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return false;
    const bool written = fwrite(text, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

bool folders_make_writable(const char *folder)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return access(path, W_OK | X_OK) == 0;
}

/* The highest rank among the files prof_file_USER_RANK, or -1. */
static long last_traced_rank(const char *folder)
{
    static const char prefix[] = "prof_file_";
    long last = -1;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const long rank = strncmp(entry->d_name, prefix, strlen(prefix)) == 0
                              ? strtol(strrchr(entry->d_name, '_') + 1, NULL, 10)
                              : -1;
        last = rank > last ? rank : last;
    }
    if (entries)
        closedir(entries);
    return last;
}

int folders_prepare_trace(const char *folder, int rank_count)
{
    /* StarPU cuts longer names short, and ranks would then share one file. */
    const size_t longest = 199;
    if (strlen(folder) > longest)
        return fail(STARCELL_ERR_ARGUMENT, "the trace folder %s has a longer name than %zu bytes", folder, longest);
    if (!*folder || !folders_make_writable(folder))
        return fail(STARCELL_ERR_ARGUMENT, "cannot write traces into \"%s\": %s", folder,
                    *folder ? strerror(errno) : "the name is empty");
    const long last = last_traced_rank(folder);
    if (last >= rank_count)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s holds the trace of a run on %ld ranks, which would be mixed with this one's; remove it or "
                    "choose another folder",
                    folder, last + 1);
    return STARCELL_OK;
}
