#include "io/result/restart_control.h"

#include "base/error.h"
#include "base/output.h"
#include "base/path.h"
#include "settings/control.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* a.nc leads to a.restart1.nc, and that to a.restart2.nc. */
static int next_result_name(const char *file, char next[SETTINGS_TEXT_SIZE])
{
    static const char mark[] = ".restart";
    enum { MARK_LENGTH = sizeof mark - 1, MAX_DIGITS = 18 };
    const char *base = path_base_name(file);
    const char *extension = strrchr(base + strspn(base, "."), '.');
    if (!extension)
        extension = base + strlen(base);
    const char *digits = extension;
    while (digits > base && extension - digits < MAX_DIGITS && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    const bool numbered =
        digits < extension && digits - base >= MARK_LENGTH && strncmp(digits - MARK_LENGTH, mark, MARK_LENGTH) == 0;
    const char *stem_end = numbered ? digits - MARK_LENGTH : extension;
    if (snprintf(next, SETTINGS_TEXT_SIZE, "%.*s%s%lld%s", (int)(stem_end - file), file, mark,
                 numbered ? strtoll(digits, NULL, 10) + 1 : 1, extension) >= SETTINGS_TEXT_SIZE)
        return fail(STARCELL_ERR_ARGUMENT, "output.file is too long a name to take a restart number");
    return STARCELL_OK;
}

static bool restart_is_discarded(const struct settings *settings)
{
    return path_same_file(settings->output.restart_control, "/dev/null");
}

int control_check_restart(const struct settings *settings)
{
    const char *path = settings->output.restart_control;
    if (restart_is_discarded(settings))
        return STARCELL_OK;
    const char *rival = NULL;
    if (path_same_file(path, settings->output.file))
        rival = "output.file";
    else if (settings_start_kind(settings) == START_FILE && path_same_file(path, settings->initial_density.source))
        rival = "initial_density.source";
    if (rival)
        return fail(STARCELL_ERR_ARGUMENT, "output.restart_control and %s are both %s; give them different names",
                    rival, path);
    if (path_has_extension(path, ".toml"))
        return fail(STARCELL_ERR_ARGUMENT, "output.restart_control is %s, but it is written as JSON; name a .json file",
                    path);
    char next[SETTINGS_TEXT_SIZE];
    TRY(next_result_name(settings->output.file, next));
    const int status = path_check_writable(path);
    return status == STARCELL_OK ? status : fail(status, "output.restart_control: %s", error_message());
}

int control_write_restart(const struct settings *settings, const char *running_control, bool started_from_result)
{
    const char *path = settings->output.restart_control;
    if (restart_is_discarded(settings))
        return STARCELL_OK;
    if (running_control && path_same_file(path, running_control) && !started_from_result) {
        notice("no restart control is written, because it would replace this run's own control file %s; set "
               "output.restart_control to another name",
               path);
        return STARCELL_OK;
    }
    struct settings next = *settings;
    memcpy(next.initial_density.source, settings->output.file, SETTINGS_TEXT_SIZE);
    if (settings_start_kind(&next) != START_FILE) /* a result named "random" */
        (void)snprintf(next.initial_density.source, SETTINGS_TEXT_SIZE, "./%.*s", NAME_MAX, settings->output.file);
    TRY(next_result_name(settings->output.file, next.output.file));
    if (next.optimizer.coarse_grids > 0) /* coarsening again would discard the design's detail */
        next.optimizer.coarse_grids = SETTINGS_AUTOMATIC;
    char *text = NULL;
    TRY(control_format_portable(&next, &text));
    const int status = output_write_text(path, text);
    free(text);
    return status == STARCELL_OK ? STARCELL_OK : STARCELL_ERR_IO;
}
