/* TOML as the JSON value of the same meaning. */
#ifndef STARCELL_SETTINGS_TOML_H
#define STARCELL_SETTINGS_TOML_H

#include <jansson.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_NESTING = 32 }; /* of a control in either format */

/* `text` is UTF-8. NULL on failure, with the line, column and text of `error` set. */
json_t *toml_load(const char *text, size_t size, json_error_t *error);

#ifdef __cplusplus
}
#endif

#endif
