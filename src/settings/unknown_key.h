#ifndef STARCELL_SETTINGS_UNKNOWN_KEY_H
#define STARCELL_SETTINGS_UNKNOWN_KEY_H

#include <stdbool.h>

/* Whether `path` has keys below it. */
bool is_section(const char *path);
/* Refuses a path that is neither a key nor a section, naming any keys that are close to it and those of its section. */
int check_key_path(const char *path);

#endif
