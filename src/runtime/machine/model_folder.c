#include "runtime/machine/model_folder.h"

#include "base/error.h"
#include "runtime/machine/folders.h"
#include "runtime/machine/late_notice.h"
#include "runtime/machine/model_files.h"

#include <errno.h>
#include <fcntl.h>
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
    char shared[PATH_MAX], own[PATH_MAX];
} folders;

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
        filled = folders_write_new_file(folders_path(folder, name).text, filling, sizeof filling);
    }
    return filled;
}

static bool has_room_for_bus(const char *folder)
{
    char name[32];
    (void)snprintf(name, sizeof name, ".room.%ld", (long)getpid());
    const bool roomy = fill_folder(folders_path(folder, name).text, BUS_FILES);
    remove_folder(folders_path(folder, name).text);
    return roomy;
}

static bool has_locks(const char *folder)
{
    const struct path probe = folders_path(folder, "lock");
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
        struct path made = folders_path(parents[i] ? parents[i] : "", "starcell-models-XXXXXX");
        if (!mkdtemp(made.text))
            continue;
        if (realpath(made.text, folders.own) && strlen(folders.own) <= LONGEST_FOLDER && has_locks(folders.own) &&
            (!with_codelets || fill_folder(folders_path(folders.own, "reserve").text, CODELET_FILES)) &&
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
    const struct path folder = folders_path(temporary && *temporary ? temporary : "/tmp", name);
    (void)mkdir(folder.text, 0700);
    if (lstat(folder.text, &found) != 0 || !S_ISDIR(found.st_mode) || found.st_uid != getuid())
        return;
    late_notice("%s is not writable, so StarPU keeps its performance models in %s", home, folder.text);
    memcpy(folders.shared, folder.text, sizeof folders.shared);
}

/* As StarPU finds it. */
static int name_shared_folder(void)
{
    const char *chosen = getenv("STARPU_PERF_MODEL_DIR"), *home = NULL;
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
    return STARCELL_OK;
}

/* Whether StarPU finds the bus's measurements in the shared folder, or can write them there. */
static bool shared_folder_serves(void)
{
    const enum bus_model found = model_files_find_bus(folders.shared);
    if (found != BUS_MODEL_ABSENT)
        return found == BUS_MODEL_WHOLE;
    return folders_make_writable(folders.shared) && has_room_for_bus(folders.shared);
}

int model_folder_open(const char **folder, bool with_codelets)
{
    TRY(name_shared_folder());
    if (make_own_folder(with_codelets)) {
        (void)model_files_copy(folders.shared, folders.own, with_codelets); /* what is missing is measured again */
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

void model_folder_make_room(void)
{
    remove_folder(folders_path(folders.own, "reserve").text);
}

void model_folder_close(void)
{
    if (!folders.own[0])
        return;
    const int cause = model_files_copy(folders.own, folders.shared, true);
    if (cause)
        late_notice("StarPU's performance models cannot be kept in %s (%s), so each start measures them again; "
                    "STARPU_PERF_MODEL_DIR chooses another place",
                    folders.shared, strerror(cause));
    remove_folder(folders.own);
    folders.own[0] = '\0';
}
