/* Control files and assignments: text to settings and back. A call that fails leaves the settings as they were. */
#ifndef STARCELL_SETTINGS_CONTROL_H
#define STARCELL_SETTINGS_CONTROL_H

#include "settings/settings.h"

/* Each of these lays its keys over the settings, so call settings_defaults first and settings_check last.
 * A target of one kind replaces an earlier one of another kind. */
int control_read_file(struct settings *settings, const char *path);
/* `origin` names the text in messages. */
int control_read_text(struct settings *settings, const char *text, const char *origin);
/* `value` is JSON, or else a string. `key` may name a section, whose value is then an object. */
int control_set(struct settings *settings, const char *key, const char *value);
/* The same for "section.key=VALUE". */
int control_assign(struct settings *settings, const char *assignment);

/* These return text that the caller frees. */

/* The complete control as JSON. starcell's own keys are left out while they have their default values. */
int control_format(const struct settings *settings, char **text);
/* The value of one key as JSON. */
int control_get(const struct settings *settings, const char *key, char **text);
/* Every key with its default and meaning, for --help. */
int control_help(char **text);

/* Writes every default to `path`, and their JSON Schema to starcell.schema.json beside it. */
int control_write_defaults(const char *path);

/* Refuses an output.restart_control that cannot be written or is the run's result or start. Changes no file. */
int control_check_restart(const struct settings *settings);
/* Replaces output.restart_control, in one step, by a control that continues from output.file. Call it once that file
 * holds a whole frame. `running_control` is the run's control file or NULL; if that is the file to be replaced and the
 * run did not start from a NetCDF file, it is left alone, with a notice. */
int control_write_restart(const struct settings *settings, const char *running_control);

#endif
