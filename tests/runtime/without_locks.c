/* usage: without_locks FOLDER
 * Evaluates a problem as if FOLDER were on a Lustre without locks. StarPU calls this program's fcntl. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <starcell.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *folder;

static int lies_in_folder(int descriptor)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return folder && readlink(link, path, sizeof path - 1) > 0 && strncmp(path, folder, strlen(folder)) == 0;
}

int fcntl(int descriptor, int command, ...) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if ((command == F_SETLK || command == F_SETLKW) && lies_in_folder(descriptor)) {
        puts("refused a lock");
        errno = ENOSYS;
        return -1;
    }
    return (int)syscall(SYS_fcntl, descriptor, command, argument);
}

int main(int count, char **words)
{
    folder = words[count - 1];
    starcell_settings *settings = NULL;
    const int failed = starcell_settings_create(&settings, "run.json") || starcell_evaluate(settings, NULL);
    starcell_settings_destroy(settings);
    if (failed)
        fprintf(stderr, "%s\n", starcell_error_message());
    return failed;
}
