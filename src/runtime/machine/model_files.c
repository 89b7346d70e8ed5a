#include "runtime/machine/model_files.h"

#include "base/error.h"
#include "runtime/machine/folders.h"
#include "runtime/machine/late_notice.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <starpu_config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_FOLDER = 120, /* StarPU cuts a file's whole name at 255 bytes */
    BUS_FILES = 6,
    CODELET_FILES = 64,
    FILE_BYTES = 5 * STARPU_MAXNODES * STARPU_MAXNODES
};

static struct {
    char shared[PATH_MAX], own[PATH_MAX], host[HOST_NAME_MAX + 1];
} folders;

struct path {
    char text[PATH_MAX];
};

/* Empty if it would be too long, so that every use fails. */
static struct path path_in(const char *folder, const char *name)
{
    struct path path;
    if (!*folder || snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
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

static bool write_new_file(const char *path, const char *text, size_t size)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return false;
    const bool written = fwrite(text, 1, size, file) == size;
    return fclose(file) == 0 && written;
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
    const size_t length = strlen(folders.host);
    const bool of_bus = strncmp(name, folders.host, length) == 0 && name[length] == '.';
    return of_bus || codelet_is_whole(text);
}

/* Returns errno's value, or 0. A damaged file is passed over. */
static int copy_file(const char *from, const char *to, const char *name)
{
    const struct path source = path_in(from, name), target = path_in(to, name);
    char *text = read_text(source.text), *old = read_text(target.text), hidden[NAME_MAX + 32];
    int cause = 0;
    if (is_whole(name, text) && !(old && strcmp(old, text) == 0)) {
        (void)snprintf(hidden, sizeof hidden, ".%s.%ld", name, (long)getpid());
        const struct path part = path_in(to, hidden);
        if (!folders_make_writable(to) || !write_new_file(part.text, text, strlen(text)) ||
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
    const struct path source = path_in(from, folder), target = path_in(to, folder);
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

static int copy_all(const char *from, const char *to, bool with_codelets)
{
    char bus[HOST_NAME_MAX + 3], codelets[sizeof bus];
    (void)snprintf(bus, sizeof bus, "%s.*", folders.host);
    (void)snprintf(codelets, sizeof codelets, "*.%s", folders.host);
    const int cause = copy_models(from, to, "bus", bus);
    return cause || !with_codelets ? cause : copy_models(from, to, "codelets", codelets);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_folder(const char *folder)
{
    (void)nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* Takes the room of `count` models, in a new folder that the caller removes. */
static bool fill_folder(const char *folder, int count)
{
    static const char filling[FILE_BYTES];
    bool filled = mkdir(folder, 0700) == 0;
    for (char name[16]; filled && count > 0; count--) {
        (void)snprintf(name, sizeof name, "%d", count);
        filled = write_new_file(path_in(folder, name).text, filling, sizeof filling);
    }
    return filled;
}

static bool has_room_for_bus(const char *folder)
{
    char name[32];
    (void)snprintf(name, sizeof name, ".room.%ld", (long)getpid());
    const bool roomy = fill_folder(path_in(folder, name).text, BUS_FILES);
    remove_folder(path_in(folder, name).text);
    return roomy;
}

static bool has_locks(const char *folder)
{
    const struct path probe = path_in(folder, "lock");
    const int descriptor = open(probe.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const bool locked = descriptor >= 0 && fcntl(descriptor, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0;
    if (descriptor >= 0)
        (void)close(descriptor);
    return locked;
}

static bool make_own_folder(bool with_codelets)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof parents / sizeof parents[0]; i++) {
        struct path made = path_in(parents[i] ? parents[i] : "", "starcell-models-XXXXXX");
        if (!mkdtemp(made.text))
            continue;
        if (realpath(made.text, folders.own) && strlen(folders.own) <= LONGEST_FOLDER && has_locks(folders.own) &&
            (!with_codelets || fill_folder(path_in(folders.own, "reserve").text, CODELET_FILES)) &&
            has_room_for_bus(folders.own))
            return true;
        remove_folder(made.text);
    }
    folders.own[0] = '\0';
    return false;
}

/* Measuring takes a moment, so the results are worth keeping even for a user without a writable home. */
static void replace_shared_folder(const char *home)
{
    const char *temporary = getenv("TMPDIR");
    char name[32];
    struct stat found;
    (void)snprintf(name, sizeof name, "starcell-%ld", (long)getuid());
    const struct path folder = path_in(temporary && *temporary ? temporary : "/tmp", name);
    (void)mkdir(folder.text, 0700);
    if (lstat(folder.text, &found) != 0 || !S_ISDIR(found.st_mode) || found.st_uid != getuid())
        return;
    late_notice("%s is not writable, so StarPU keeps its performance models in %s", home, folder.text);
    memcpy(folders.shared, folder.text, sizeof folders.shared);
}

/* As StarPU finds them. */
static int name_shared_folder_and_host(void)
{
    const char *chosen = getenv("STARPU_PERF_MODEL_DIR"), *host = getenv("STARPU_HOSTNAME"), *home = NULL;
    static const char *const homes[] = {"XDG_CACHE_HOME", "STARPU_HOME", "HOME", "TMPDIR"};
    for (size_t i = 0; !home && i < sizeof homes / sizeof homes[0]; i++)
        home = getenv(homes[i]);
    if (chosen && *chosen && !folders_make_writable(chosen) && errno == ENOTDIR)
        return fail(STARCELL_ERR_ARGUMENT, "cannot write into STARPU_PERF_MODEL_DIR, %s: %s", chosen, strerror(errno));
    if (chosen && *chosen)
        (void)snprintf(folders.shared, sizeof folders.shared, "%s", chosen);
    else
        (void)snprintf(folders.shared, sizeof folders.shared, "%s/.starpu/sampling", home ? home : "/tmp");
    if (!chosen && home && !folders_make_writable(folders.shared))
        replace_shared_folder(home);
    if (host && *host)
        (void)snprintf(folders.host, sizeof folders.host, "%s", host);
    else if (gethostname(folders.host, sizeof folders.host) == 0)
        folders.host[strcspn(folders.host, ".")] = '\0';
    return STARCELL_OK;
}

/* Whether StarPU finds the bus's measurements in the shared folder, or can write them there. */
static bool shared_folder_serves(void)
{
    char name[HOST_NAME_MAX + 16];
    (void)snprintf(name, sizeof name, "bus/%s.config", folders.host);
    const struct path config = path_in(folders.shared, name);
    char *text = read_text(config.text);
    const bool whole = is_whole(name, text);
    free(text);
    if (access(config.text, F_OK) == 0)
        return whole;
    return folders_make_writable(folders.shared) && has_room_for_bus(folders.shared);
}

int model_files_open(const char **folder, bool with_codelets)
{
    TRY(name_shared_folder_and_host());
    if (make_own_folder(with_codelets)) {
        (void)copy_all(folders.shared, folders.own, with_codelets); /* what is missing is measured again */
        *folder = folders.own;
        return STARCELL_OK;
    }
    *folder = folders.shared;
    if (shared_folder_serves())
        return STARCELL_OK;
    return fail(STARCELL_ERR_RESOURCES,
                "StarPU needs a few kB for its performance models, and finds them neither in TMPDIR, /tmp and /dev/shm "
                "nor in %s; free some space, or set TMPDIR or STARPU_PERF_MODEL_DIR",
                folders.shared);
}

void model_files_make_room(void)
{
    remove_folder(path_in(folders.own, "reserve").text);
}

void model_files_close(void)
{
    if (!folders.own[0])
        return;
    const int cause = copy_all(folders.own, folders.shared, true);
    if (cause)
        late_notice("StarPU's performance models cannot be kept in %s (%s), so each start measures them again; "
                    "STARPU_PERF_MODEL_DIR chooses another place",
                    folders.shared, strerror(cause));
    remove_folder(folders.own);
    folders.own[0] = '\0';
}
