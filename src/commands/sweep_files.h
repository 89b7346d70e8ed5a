/* The two files that sum up a sweep. `keys` lists the varied keys. `designs` lists the reports of optimize, each with
 * its number, values, notes and whether it was reused. One that failed or was not started has only those, a status and
 * any error. */
#ifndef STARCELL_COMMANDS_SWEEP_FILES_H
#define STARCELL_COMMANDS_SWEEP_FILES_H

#include "settings/settings.h"

#include <jansson.h>

/* Write FOLDER/sweep.csv and FOLDER/sweep.html. Not collective. */
int sweep_write_table(const char *path, const json_t *keys, const json_t *designs);
/* `base` is the settings before a design's values are laid over them. The error message may change in a success too. */
int sweep_write_page(const char *path, const struct settings *base, const json_t *keys, const json_t *designs);

#endif
