/* The commands, from files to files. */
#include "commands/commands.h"
#include "base/c_locale.h"

int starcell_optimize(const starcell_settings *settings, starcell_step_handler *on_step, void *context,
                      starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_optimize(settings, on_step, context, filled), filled, report);
}

int starcell_sweep(const starcell_settings *settings, starcell_step_handler *on_step, void *context,
                   starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_sweep(settings, on_step, context, filled), filled, report);
}

int starcell_family(const starcell_settings *settings, starcell_step_handler *on_step, void *context,
                    starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_family(settings, on_step, context, filled), filled, report);
}

int starcell_evaluate(const starcell_settings *settings, starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_evaluate(settings, filled), filled, report);
}

int starcell_homogenize(const starcell_settings *settings, const char *design, starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_homogenize(settings, design, NULL, filled), filled, report);
}

int starcell_homogenize_array(const starcell_settings *settings, const struct starcell_array *design,
                              starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_homogenize(settings, NULL, design, filled), filled, report);
}

int starcell_export(const starcell_settings *settings, const char *design, const char *output, starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_export(settings, design, output, filled), filled, report);
}

int starcell_bench(const starcell_settings *settings, starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_bench(settings, filled), filled, report);
}

int starcell_info(const starcell_settings *settings, starcell_report **report)
{
    USE_C_LOCALE();
    starcell_report *filled = report_create();
    return report_hand_out(command_info(settings, filled), filled, report);
}
