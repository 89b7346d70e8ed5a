#include "runtime/machine/trace.h"

#include "base/error.h"
#include "base/path.h"
#include "runtime/machine/describe.h"
#include "runtime/machine/folders.h"
#include "runtime/machine/late_notice.h"
#include "runtime/machine/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

struct part {
    char folder[PATH_MAX / 2], file[PATH_MAX];
};

static struct trace *traces;
static struct trace *recording; /* the one whose folder StarPU writes into */
static struct part recorded;

/* Names the trace's next part as StarPU does, and makes its folder. */
static int prepare_part(struct part *part, const struct trace *trace)
{
    const char *stem = getenv("STARPU_FXT_SUFFIX"), *user = getenv("USER");
    if (trace->parts == 0)
        (void)snprintf(part->folder, sizeof part->folder, "%s", trace->folder);
    else
        (void)snprintf(part->folder, sizeof part->folder, "%s/part-%d", trace->folder, trace->parts + 1);
    (void)snprintf(part->file, sizeof part->file, "%s/%s%s_%d", part->folder, stem ? stem : "prof_file_",
                   stem || !user ? "" : user, ranks_self(ranks_world()));
    return folders_prepare_trace(part->folder, ranks_count(ranks_world()));
}

int trace_open(struct trace **trace, const char *folder)
{
    if (!runtime_build().has_fxt)
        return fail(STARCELL_ERR_RESOURCES, "a trace needs a StarPU built with FxT, as tools/build-starpu makes");
    TRY(folders_prepare_trace(folder, ranks_count(ranks_world())));
    struct trace **place = &traces;
    while (*place && !path_same_file((*place)->folder, folder))
        place = &(*place)->next;
    if (!*place) {
        *place = calloc(1, sizeof **place + strlen(folder) + 1);
        if (!*place)
            return fail(STARCELL_ERR_RESOURCES, "out of memory for a trace");
        memcpy((*place)->folder, folder, strlen(folder));
        if (*place != traces)
            late_notice(
                "FxT records the whole process, so the traces in %s and %s show each other's tasks while both are "
                "open",
                traces->folder, folder);
    }
    *trace = *place;
    (*trace)->users++;
    return STARCELL_OK;
}

/* When FxT starts again, it moves the file that it wrote last to the new name. It is given an empty one instead. */
static struct {
    struct part part;
    char aside[PATH_MAX + 8];
    bool is_aside, made_folder;
} previous;

static void set_previous_aside(void)
{
    previous.part = recorded;
    if (!recorded.file[0])
        return;
    (void)snprintf(previous.aside, sizeof previous.aside, "%s.kept", recorded.file);
    previous.is_aside = rename(recorded.file, previous.aside) == 0;
    previous.made_folder = mkdir(recorded.folder, 0777) == 0;
    (void)mknod(recorded.file, S_IFREG | 0666, 0);
}

void traces_begun(void)
{
    if (!recording || !previous.part.file[0])
        return;
    if (previous.is_aside)
        (void)rename(previous.aside, previous.part.file);
    else if (!path_same_file(previous.part.file, recorded.file))
        (void)unlink(previous.part.file);
    if (previous.made_folder)
        (void)rmdir(previous.part.folder);
}

const char *traces_begin(void)
{
    for (struct trace *trace = traces; trace; trace = trace->next) {
        struct part part;
        if (prepare_part(&part, trace) == STARCELL_OK) {
            set_previous_aside();
            recorded = part;
            recording = trace;
            return recorded.folder;
        }
        late_notice("the trace in %s cannot go on: %s", trace->folder, error_message());
    }
    return NULL;
}

static int copy_recorded(const char *path)
{
    const int from = open(recorded.file, O_RDONLY | O_CLOEXEC);
    const int to = from < 0 ? -1 : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    ssize_t copied = to < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(to, from, NULL, INT_MAX);
    const int cause = errno;
    if (to >= 0)
        close(to);
    if (from >= 0)
        close(from);
    return copied == 0 ? STARCELL_OK : fail(STARCELL_ERR_IO, "cannot write the trace %s: %s", path, strerror(cause));
}

/* A part without tasks is dropped, or replaced by the next if it is the first. */
static int deliver(struct trace *trace)
{
    struct part part;
    if (!trace->has_tasks && trace->parts > 0)
        return STARCELL_OK;
    TRY(prepare_part(&part, trace));
    if (trace != recording)
        TRY(copy_recorded(part.file));
    if (trace->parts > 0)
        late_notice("another problem restarted StarPU, so the trace in %s goes on in %s", trace->folder, part.folder);
    trace->parts += trace->has_tasks;
    return STARCELL_OK;
}

void traces_end(void)
{
    for (struct trace *trace = traces; recording && trace; trace = trace->next)
        if (deliver(trace) != STARCELL_OK)
            late_notice("%s", error_message());
    if (recording && !recording->has_tasks && recording->parts > 0 && unlink(recorded.file) == 0)
        (void)rmdir(recorded.folder);
    recording = NULL;
    for (struct trace **place = &traces; *place;) {
        struct trace *trace = *place;
        trace->has_tasks = false;
        if (trace->users > 0) {
            place = &trace->next;
        } else {
            *place = trace->next;
            free(trace);
        }
    }
}
