#include "runtime/machine/standard_streams.h"

#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

void standard_streams_reserve(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) >= 0)
            continue;
        /* The lowest free number, unless another thread has just taken it. */
        const int opened = open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        if (opened > STDERR_FILENO)
            (void)close(opened);
    }
}

static FILE *callers_stderr;
static _Thread_local bool silenced;

static ssize_t pass_on(void *unused, const char *text, size_t size)
{
    (void)unused;
    return (ssize_t)(silenced ? size : fwrite(text, 1, size, callers_stderr));
}

void standard_streams_silence(void (*call)(FILE *output))
{
    static FILE *filter; /* never closed, since another thread may still hold it */
    if (!filter) {
        filter = fopencookie(NULL, "w", (cookie_io_functions_t){.write = pass_on});
        if (!filter) {
            call(stderr);
            return;
        }
        (void)setvbuf(filter, NULL, _IONBF, 0);
    }
    callers_stderr = stderr;
    stderr = filter;
    silenced = true;
    call(filter);
    silenced = false;
    stderr = callers_stderr;
}
