/* The results of a strength analysis, for the reports of all commands. */
#ifndef STARCELL_COMMANDS_STRENGTH_REPORT_H
#define STARCELL_COMMANDS_STRENGTH_REPORT_H

#include "commands/report.h"
#include "design/strength.h"

/* A new object with the one member `strength`, or NULL if memory runs out. There is at least one load. */
json_t *strength_report(const struct plan *plan, const struct strength *strength);

#endif
