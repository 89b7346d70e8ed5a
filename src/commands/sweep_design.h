/* One design of a sweep. Nothing here is collective. */
#ifndef STARCELL_COMMANDS_SWEEP_DESIGN_H
#define STARCELL_COMMANDS_SWEEP_DESIGN_H

#include "commands/request.h"
#include "runtime/context.h"

#include <stdatomic.h>

/* Lays the values of that design, counted from 1, over a copy of the sweep's request. `own` is zeroed, and is closed
 * also after a failure. */
int sweep_design_request(struct starcell_settings *own, const starcell_settings *sweep, int number);

/* These two return the design's entry in the report, or NULL without memory. */
json_t *sweep_design_unstarted(const starcell_settings *sweep, int number);
/* Takes the guest's design from the folder, or else makes it there. */
json_t *sweep_design_obtain(const starcell_settings *sweep, const char *folder, struct guest *guest,
                            const atomic_bool *stops);

#endif
