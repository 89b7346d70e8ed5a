/* The control file that continues a run from its result. */
#ifndef STARCELL_IO_RESULT_RESTART_CONTROL_H
#define STARCELL_IO_RESULT_RESTART_CONTROL_H

#include "settings/settings.h"

/* For a run that writes none. */
void control_discard_restart(struct settings *settings);
/* Refuses an output.restart_control that cannot be written or is the run's result or start. Changes no file. */
int control_check_restart(const struct settings *settings);
/* Replaces output.restart_control, in one step, by a control that continues from output.file. Call it once that file
 * holds a whole frame. `running_control` is the run's control file or NULL; if that is the file to be replaced and the
 * run did not start from a result, it is left alone, with a notice. Any other file that is not this run's restart
 * control is kept under another name, also with a notice. */
int control_write_restart(const struct settings *settings, const char *running_control, bool started_from_result);

#endif
