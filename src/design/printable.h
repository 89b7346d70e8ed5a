/* Runs that give a 0/1 cell: those for which settings_black_and_white holds. See docs/printable.md. */
#ifndef STARCELL_DESIGN_PRINTABLE_H
#define STARCELL_DESIGN_PRINTABLE_H

#include "design/grey.h"

/* Makes the design an element design, and replaces defaults that suit only grey designs. Call it before the start is
 * made and anything is recorded. Refuses an impossible minimum feature. A second call changes nothing. */
int solid_choose_settings(struct settings *settings, const struct grid *grid);

/* These three stand in for their namesakes in optimize.h. */
const char *solid_method_name(void);
int solid_check_memory(struct context *context, const struct settings *settings, const struct grid *grid);
int solid_optimize(const struct settings *settings, struct field *design, const struct optimize_request *request,
                   struct optimize_result *result);

#endif
