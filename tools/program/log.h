/* What goes to standard error: notices, and the log of an optimisation. */
#ifndef STARCELL_PROGRAM_LOG_H
#define STARCELL_PROGRAM_LOG_H

#include "arguments.h"

#include <starcell.h>

void log_notice(const char *line, void *context);
/* A grey run gets a line per step. A printable one gets a line per stage, and one for each further attempt. */
void log_step(const starcell_report *step, enum verbosity verbosity);
/* A line for each design that has ended, and for each time that a family has grown. */
void log_sweep(const starcell_report *step, enum verbosity verbosity);
void log_family(const starcell_report *step, enum verbosity verbosity);
/* Ends the last stage. */
void log_end(void);

#endif
