/* The text of a control, as editors save it. Duplicate keys are refused. The caller releases `root`. */
#ifndef STARCELL_SETTINGS_CONTROL_TEXT_H
#define STARCELL_SETTINGS_CONTROL_TEXT_H

#include <jansson.h>

/* TOML if the name ends in .toml, else JSON. UTF-8 or UTF-16, with or without a byte order mark. `path` may be a pipe.
 */
int read_control_file(const char *path, json_t **root);
/* JSON with comments, in UTF-8. `origin` names the text in messages. */
int read_json_text(const char *text, size_t size, const char *origin, json_t **root);

#endif
