/* What goes to standard error: notices, one line per step, and on a terminal a progress bar below them. */
#ifndef STARCELL_PROGRAM_LOG_H
#define STARCELL_PROGRAM_LOG_H

#include <starcell.h>

void log_notice(const char *line, void *context);
void log_step(const starcell_report *step);
/* Removes the progress bar. */
void log_end(void);

#endif
