/* Control files and assignments: text to settings and back. A call that fails leaves the settings as they were. */
#ifndef STARCELL_SETTINGS_CONTROL_H
#define STARCELL_SETTINGS_CONTROL_H

#include "settings/settings.h"

#include <jansson.h>

/* Each of these lays its keys over the settings, so call settings_defaults first and settings_check last. A target of
 * one kind replaces an earlier one of another kind. `name` is what messages call the control. */

/* `root` is from control_text.h. */
int control_apply(struct settings *settings, json_t *root, const char *name);
int control_read_text(struct settings *settings, const char *text, const char *name);
/* The user's assignment. `value` is JSON, or else a string. `key` may name a section, whose value is then an object. */
int control_set(struct settings *settings, const char *key, const char *value);
/* The same for a value that a result has recorded, which counts as one in a file does. */
int control_set_recorded(struct settings *settings, const char *key, const char *value);

/* The JSON that control_set makes of `text`. The caller releases it. */
int control_parse_value(const char *path, const char *text, json_t **value);

/* These return text that the caller frees. */

/* The complete control as JSON. starcell's own keys are left out while they have their default values. */
int control_format(const struct settings *settings, char **text);
/* The same, but it also leaves out the defaults that muTopOpt does not know. */
int control_format_portable(const struct settings *settings, char **text);
/* The value of one key as JSON. */
int control_get(const struct settings *settings, const char *key, char **text);
/* Every key with its default and meaning, for --help. */
int control_help(char **text);

/* Writes every default to `path`, and their JSON Schema to starcell.schema.json beside it. */
int control_write_defaults(const char *path);

#endif
