#include "base/path.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

bool path_has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path);
    return length >= strlen(extension) && strcasecmp(path + length - strlen(extension), extension) == 0;
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_beside(const char *path, const char *name, char joined[PATH_MAX])
{
    const int folder = name[0] == '/' ? 0 : (int)(path_base_name(path) - path);
    if (snprintf(joined, PATH_MAX, "%.*s%s", folder, path, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

static bool resolve_folder(const char *path, char resolved[PATH_MAX])
{
    char folder[PATH_MAX];
    char real[PATH_MAX];
    if (!path_beside(path, ".", folder) || !realpath(folder, real))
        return false;
    if (snprintf(resolved, PATH_MAX, "%s/%s", strcmp(real, "/") == 0 ? "" : real, path_base_name(path)) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* realpath alone fails on a file that does not exist yet, and on a link to one. */
bool path_resolve(const char *path, char resolved[PATH_MAX])
{
    char next[PATH_MAX];
    for (int links = 0; links < MAX_LINKS; links++) {
        if (!resolve_folder(links == 0 ? path : next, resolved))
            return false;
        char target[PATH_MAX] = "";
        if (readlink(resolved, target, sizeof target - 1) < 0)
            return true;
        if (!path_beside(resolved, target, next))
            return false;
    }
    errno = ELOOP;
    return false;
}

bool path_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    char real_a[PATH_MAX];
    char real_b[PATH_MAX];
    return path_resolve(a, real_a) && path_resolve(b, real_b) ? strcmp(real_a, real_b) == 0 : strcmp(a, b) == 0;
}

static int refuse(const char *path, const char *cause)
{
    return fail(STARCELL_ERR_ARGUMENT, "cannot write %s: %s", path, cause);
}

int path_check_writable(const char *path)
{
    if (path[0] == '\0')
        return fail(STARCELL_ERR_ARGUMENT, "the name of an output file is empty");
    struct stat status;
    if (stat(path, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return refuse(path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
        if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
            return refuse(path, strerror(errno));
    } else if (errno != ENOENT) {
        return refuse(path, strerror(errno));
    }
    char resolved[PATH_MAX];
    char probe[PATH_MAX];
    if (!path_resolve(path, resolved) || !path_beside(resolved, ".starcell-XXXXXX", probe))
        return refuse(path, errno == ENOENT ? "its folder does not exist" : strerror(errno));
    /* Permission bits say nothing about quotas or the kind of file system. */
    const int descriptor = mkstemp(probe);
    if (descriptor < 0)
        return fail(STARCELL_ERR_ARGUMENT, "cannot write %s: no file can be made in its folder (%s)", path,
                    strerror(errno));
    (void)close(descriptor);
    (void)unlink(probe);
    return STARCELL_OK;
}

double path_free_bytes(const char *path)
{
    char resolved[PATH_MAX], folder[PATH_MAX];
    struct statvfs disk;
    if (!path_resolve(path, resolved) || !path_beside(resolved, ".", folder) || statvfs(folder, &disk) != 0 ||
        disk.f_blocks == 0)
        return INFINITY;
    return (double)disk.f_bfree * (double)disk.f_frsize;
}
