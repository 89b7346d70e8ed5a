#include "base/output.h"

#include "base/error.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int fail_system(const struct output *output, int code)
{
    return fail(code, "cannot write %s: %s", output->name, strerror(errno));
}

static int fail_taken(const struct output *output)
{
    return fail(STARCELL_ERR_ARGUMENT,
                "cannot write %s: another run is writing it; choose another name, or end that run", output->name);
}

/* False only if another holds the lock: a file system without locks must not stop a run. */
static bool lock(int descriptor, int operation)
{
    int status = 0;
    do
        status = flock(descriptor, operation);
    while (status != 0 && errno == EINTR);
    return status == 0 || errno != EWOULDBLOCK;
}

static bool has_name(int descriptor, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* Opens and locks the part file, which a killed run may have left. */
static int claim_part(const struct output *output, bool wait, int *claimed)
{
    for (;;) {
        const int descriptor = open(output->part, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE);
        if (descriptor < 0)
            return fail(STARCELL_ERR_ARGUMENT, "cannot write %s by way of %s: %s", output->name, output->part,
                        strerror(errno));
        const bool locked = lock(descriptor, wait ? LOCK_EX : LOCK_EX | LOCK_NB);
        if (locked && has_name(descriptor, output->part)) {
            *claimed = descriptor;
            return STARCELL_OK;
        }
        (void)close(descriptor); /* if locked, its last owner has renamed or removed it meanwhile */
        if (!locked)
            return fail_taken(output);
    }
}

/* A run that has published its file holds the lock under the final name. */
static bool final_is_taken(const struct output *output)
{
    const int descriptor = open(output->final, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool taken = !lock(descriptor, LOCK_SH | LOCK_NB);
    (void)close(descriptor);
    return taken;
}

/* A cluster's file system may have no locks, or only some for each node. So the part file itself marks a brief writer's
 * turn, until it is so old that a killed run must have left it. */
static void wait_for_turn(const struct output *output)
{
    enum { LONGEST_TURN_SECONDS = 10, PAUSE_NANOSECONDS = 5000000 };
    while (mknod(output->part, S_IFREG | DEFFILEMODE, 0) != 0 && errno == EEXIST) {
        struct stat part;
        if (lstat(output->part, &part) == 0 && fabs(difftime(time(NULL), part.st_mtime)) > LONGEST_TURN_SECONDS)
            return;
        (void)nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
}

static int begin(struct output *output, const char *path, bool wait)
{
    *output = (struct output){.descriptor = -1, .superseded = -1};
    TRY(path_check_writable(path));
    (void)snprintf(output->name, PATH_MAX, "%s", path);
    errno = ENAMETOOLONG;
    if (!path_resolve(path, output->final) ||
        snprintf(output->part, PATH_MAX, "%s.starcell-part", output->final) >= PATH_MAX)
        return fail_system(output, STARCELL_ERR_ARGUMENT);
    if (wait)
        wait_for_turn(output);
    TRY(claim_part(output, wait, &output->descriptor));
    if (!wait && final_is_taken(output))
        return fail_taken(output);
    return ftruncate(output->descriptor, 0) == 0 ? STARCELL_OK : fail_system(output, STARCELL_ERR_ARGUMENT);
}

int output_open(struct output *output, const char *path)
{
    return begin(output, path, false);
}

int output_open_in_turn(struct output *output, const char *path)
{
    return begin(output, path, true);
}

int output_write(struct output *output, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(output->descriptor, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return fail_system(output, STARCELL_ERR_IO);
    }
    return STARCELL_OK;
}

int output_write_at(struct output *output, uint64_t offset, const void *bytes, size_t size)
{
    if (lseek(output->descriptor, (off_t)offset, SEEK_SET) < 0)
        return fail_system(output, STARCELL_ERR_IO);
    return output_write(output, bytes, size);
}

int output_sync(struct output *output)
{
    return fsync(output->descriptor) == 0 || errno == EINVAL ? STARCELL_OK : fail_system(output, STARCELL_ERR_IO);
}

static void close_superseded(struct output *output)
{
    if (output->superseded >= 0)
        (void)close(output->superseded);
    output->superseded = -1;
}

/* So that the new name outlasts a power failure. Not every folder can be opened or synchronised. */
static void sync_folder(const struct output *output)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s", (int)(path_base_name(output->final) - output->final), output->final);
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    (void)fsync(descriptor);
    (void)close(descriptor);
}

int output_publish(struct output *output)
{
    struct stat earlier;
    if (stat(output->final, &earlier) == 0)
        (void)fchmod(output->descriptor, earlier.st_mode & ACCESSPERMS);
    TRY(output_sync(output));
    output->published = true; /* also if the renaming fails: the content is whole, and worth keeping */
    if (rename(output->part, output->final) != 0)
        return fail(STARCELL_ERR_IO, "cannot replace %s: %s; the new content is in %s", output->name, strerror(errno),
                    output->part);
    sync_folder(output);
    close_superseded(output);
    return STARCELL_OK;
}

int output_renew(struct output *output)
{
    int renewed = -1;
    if (claim_part(output, true, &renewed) != STARCELL_OK)
        return STARCELL_ERR_IO;
    output->superseded = output->descriptor;
    output->descriptor = renewed;
    output->published = false;
    return ftruncate(renewed, 0) == 0 ? STARCELL_OK : fail_system(output, STARCELL_ERR_IO);
}

int output_carry_over(struct output *output, uint64_t from, uint64_t to, uint64_t size)
{
    char block[1 << 16];
    for (uint64_t done = 0; done < size;) {
        errno = ENODATA;
        const size_t wanted = size - done < sizeof block ? size - done : sizeof block;
        const ssize_t found = pread(output->superseded, block, wanted, (off_t)(from + done));
        if (found <= 0)
            return fail_system(output, STARCELL_ERR_IO);
        TRY(output_write_at(output, to + done, block, (size_t)found));
        done += (uint64_t)found;
    }
    return STARCELL_OK;
}

void output_close(struct output *output)
{
    if (output->descriptor < 0)
        return;
    if (!output->published && has_name(output->descriptor, output->part))
        (void)unlink(output->part);
    (void)close(output->descriptor);
    output->descriptor = -1;
    close_superseded(output);
}

int output_write_text(const char *path, const char *text)
{
    struct output output;
    int status = output_open_in_turn(&output, path);
    if (status == STARCELL_OK)
        status = output_write(&output, text, strlen(text));
    if (status == STARCELL_OK)
        status = output_publish(&output);
    output_close(&output);
    return status;
}

int output_check_planes(const struct output *output, int written, int total, int first, int count)
{
    if (first != written || count < 0 || count > total - written)
        return fail(STARCELL_ERR_ARGUMENT, "%s: got %d planes from plane %d on, but plane %d of %d is next",
                    output->name, count, first, written, total);
    return STARCELL_OK;
}

int output_check_complete(const struct output *output, int written, int total)
{
    if (written != total)
        return fail(STARCELL_ERR_ARGUMENT, "%s: only %d of %d planes were written", output->name, written, total);
    return STARCELL_OK;
}
