/* The record that a sweep keeps beside each finished result. It holds the design's report, and all that the result
 * depends on, so that a later sweep can tell whether it would make the same. */
#ifndef STARCELL_COMMANDS_SWEEP_RECORD_H
#define STARCELL_COMMANDS_SWEEP_RECORD_H

#include "commands/request.h"

/* The settings, the options and the contents of the input files. The caller releases it. */
int sweep_record_sources(const starcell_settings *request, json_t **sources);

/* The recorded report, which the caller releases. NULL unless the record has these sources and `result` is the file
 * that it was written for. */
json_t *sweep_record_read(const char *path, const json_t *sources, const char *result);
int sweep_record_write(const char *path, json_t *sources, const char *result, json_t *report);

#endif
