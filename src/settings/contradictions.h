/* Settings that contradict constraints.symmetry. */
#ifndef STARCELL_SETTINGS_CONTRADICTIONS_H
#define STARCELL_SETTINGS_CONTRADICTIONS_H

#include "settings/settings.h"

/* Refuses an element, a grid or a target that lacks the symmetry. Needs no runtime, and is not collective. */
int symmetry_check(const struct settings *settings, const struct grid *grid);
/* As in a control file. */
const char *symmetry_name(enum symmetry symmetry);
/* Refuses the constraints of a maximum beside a target that is none. */
int isotropy_check(const struct settings *settings);

#endif
