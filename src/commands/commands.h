/* The commands, each of which fills a report. include/starcell.h describes them. All are collective. */
#ifndef STARCELL_COMMANDS_COMMANDS_H
#define STARCELL_COMMANDS_COMMANDS_H

#include "commands/report.h"
#include "commands/request.h"
#include "commands/scan_options.h"

#define OPTIMIZE_OPTIONS (OPTION_BIT(OPTION_TRACE) | OPTION_BIT(OPTION_COMMAND_LINE) | SCAN_OPTIONS)

int command_optimize(const starcell_settings *request, starcell_step_handler *on_step, void *closure,
                     starcell_report *report);
int command_sweep(const starcell_settings *request, starcell_step_handler *on_step, void *closure,
                  starcell_report *report);
int command_family(const starcell_settings *request, starcell_step_handler *on_step, void *closure,
                   starcell_report *report);
int command_evaluate(const starcell_settings *request, starcell_report *report);
/* Of the file `design`, or else of `array`. */
int command_homogenize(const starcell_settings *request, const char *design, const struct starcell_array *array,
                       starcell_report *report);
int command_export(const starcell_settings *request, const char *design, const char *output, starcell_report *report);
int command_bench(const starcell_settings *request, starcell_report *report);
int command_info(const starcell_settings *request, starcell_report *report);

#endif
