#include "io/result/restart_control.h"

#include "base/c_locale.h"
#include "base/error.h"
#include "base/output.h"
#include "base/path.h"
#include "settings/control.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From the last dot on, or else the end. */
static const char *extension_of(const char *file)
{
    const char *base = path_base_name(file);
    const char *dot = strrchr(base + strspn(base, "."), '.');
    return dot ? dot : base + strlen(base);
}

/* a.nc leads to a.restart1.nc, and that to a.restart2.nc. */
static int next_result_name(const char *file, char next[SETTINGS_TEXT_SIZE])
{
    static const char mark[] = ".restart";
    enum { MARK_LENGTH = sizeof mark - 1, MAX_DIGITS = 18 };
    const char *base = path_base_name(file);
    const char *extension = extension_of(file);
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

static const char NOWHERE[] = "/dev/null";

void control_discard_restart(struct settings *settings)
{
    memcpy(settings->output.restart_control, NOWHERE, sizeof NOWHERE);
}

static bool restart_is_discarded(const struct settings *settings)
{
    return path_same_file(settings->output.restart_control, NOWHERE);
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

static const char *text_in(const json_t *control, const char *section, const char *key)
{
    return json_string_value(json_object_get(json_object_get(control, section), key));
}

/* The result that `control` continues, or NULL if it is no restart control. */
static const char *continued_result(const json_t *control)
{
    const char *source = text_in(control, "initial_density", "source"), *file = text_in(control, "output", "file");
    char next[SETTINGS_TEXT_SIZE];
    return source && file && next_result_name(source, next) == STARCELL_OK && path_same_file(next, file) ? source
                                                                                                         : NULL;
}

/* Whether `control` continues from this run's result, or is what this run carries out. */
static bool is_own(const json_t *control, const struct settings *settings)
{
    const char *result = continued_result(control);
    if (result && path_same_file(result, settings->output.file))
        return true;
    const char *source = text_in(control, "initial_density", "source"), *file = text_in(control, "output", "file");
    return source && file && path_same_file(source, settings->initial_density.source) &&
           path_same_file(file, settings->output.file);
}

static bool holds(const char *path, const json_t *control)
{
    json_t *found = IN_CALLERS_LOCALE(json_load_file(path, 0, NULL));
    const bool same = json_equal(found, control);
    json_decref(found);
    return same;
}

/* restart.json, for the result a.nc, is kept as restart.a.json, or else as restart.a.2.json and so on. A restart
 * control that is kept already needs no second copy. */
static bool keep(const char *path, const json_t *control, const char *result, char kept[PATH_MAX])
{
    enum { MAX_LABEL = 100 };
    const char *extension = extension_of(path), *label = result ? path_base_name(result) : "kept";
    const int length = (int)(extension_of(label) - label);
    char number[16] = "";
    for (int count = 2;; count++) {
        errno = ENAMETOOLONG;
        if (snprintf(kept, PATH_MAX, "%.*s.%.*s%s%s", (int)(extension - path), path,
                     length < MAX_LABEL ? length : MAX_LABEL, label, number, extension) >= PATH_MAX)
            return false;
        if (link(path, kept) == 0)
            return true;
        if (errno != EEXIST) /* a file system without links */
            return rename(path, kept) == 0;
        if (result && holds(kept, control))
            return true;
        (void)snprintf(number, sizeof number, ".%d", count);
    }
}

/* Publishes the output, and keeps a file that it displaces unless that is the run's own. */
static int displace(struct output *output, const json_t *earlier, const struct settings *settings)
{
    if (access(output->final, F_OK) != 0 || is_own(earlier, settings))
        return output_publish(output);
    const char *result = continued_result(earlier);
    char kept[PATH_MAX];
    if (!keep(output->final, earlier, result, kept)) {
        notice("no restart control is written, because the %s that is there cannot be kept as %s: %s; set "
               "output.restart_control to another name",
               output->name, kept, strerror(errno));
        return STARCELL_OK;
    }
    TRY(output_publish(output));
    if (result)
        notice("%s continued another run, that of %s; it is kept as %s. Runs that share a folder should each have "
               "their own output.restart_control",
               output->name, result, kept);
    else
        notice("%s was not a restart control as starcell writes them; it is kept as %s", output->name, kept);
    return STARCELL_OK;
}

/* Runs take turns, so none replaces the file between another's look at it and that one's own replacing. */
static int write_in_turn(const struct settings *settings, const char *text)
{
    struct output output;
    json_t *earlier = NULL;
    int status = output_open_in_turn(&output, settings->output.restart_control);
    if (status == STARCELL_OK)
        status = output_write(&output, text, strlen(text));
    if (status == STARCELL_OK) {
        earlier = IN_CALLERS_LOCALE(json_load_file(output.final, 0, NULL));
        status = displace(&output, earlier, settings);
    }
    output_close(&output);
    json_decref(earlier);
    return status;
}

int control_write_restart(const struct settings *settings, const char *running_control, bool started_from_result)
{
    const char *path = settings->output.restart_control;
    if (restart_is_discarded(settings))
        return STARCELL_OK;
    const bool is_running = running_control && path_same_file(path, running_control);
    if (is_running && !started_from_result) {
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
    const int status = is_running ? output_write_text(path, text) : write_in_turn(settings, text);
    free(text);
    return status == STARCELL_OK ? STARCELL_OK : STARCELL_ERR_IO;
}
