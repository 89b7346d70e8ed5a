/* The options that say how to read an array, a scan or a family. Every command that reads a design takes them. Nothing
 * here is collective. */
#ifndef STARCELL_COMMANDS_SCAN_OPTIONS_H
#define STARCELL_COMMANDS_SCAN_OPTIONS_H

#include "commands/job.h"

#define SCAN_OPTIONS                                                                                                   \
    (OPTION_BIT(OPTION_THRESHOLD) | OPTION_BIT(OPTION_INVERT) | OPTION_BIT(OPTION_LABEL) | OPTION_BIT(OPTION_ARRAY) |  \
     OPTION_BIT(OPTION_CROP) | OPTION_BIT(OPTION_RAW) | OPTION_BIT(OPTION_AT))

/* Opens the job's source under those options: `array`, or if that is NULL `path`. Unless the job `streams` the cell,
 * one that cannot fit in memory is refused before its values are read. */
int open_source(struct job *job, const char *path, const struct starcell_array *array, bool streams);
/* Refuses any of `options` that is given, unless the source is an array or a scan, or for --at a family. */
int check_scan_options(const struct job *job, unsigned options);
/* --threshold, or else 0.5. Call it after open_source. */
double cell_threshold(const struct job *job);
/* --at, within the range of the source, which is a family. Without that option it is the lowest value. */
double family_value(const struct job *job);

#endif
