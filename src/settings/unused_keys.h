/* Notices for keys that were given, differ from their defaults, and cannot change the result. */
#ifndef STARCELL_SETTINGS_UNUSED_KEYS_H
#define STARCELL_SETTINGS_UNUSED_KEYS_H

#include "settings/settings.h"

/* `command` is the name that job_open gets. */
void remark_on_unused_keys(const struct settings *settings, const char *command);
/* For a command that has no strength.stress, which is known only once it has read a result's. */
void remark_on_missing_stress(const struct settings *settings);

#endif
