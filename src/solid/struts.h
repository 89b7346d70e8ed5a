/* Straight bars through the cell's centre, for targets that give a design no reason to percolate. */
#ifndef STARCELL_SOLID_STRUTS_H
#define STARCELL_SOLID_STRUTS_H

#include "base/settings.h"
#include "runtime/field.h"

/* Writes `masks`, which may be NULL, with fixed solid bars along the axes named. Fixed void stays. Both fields are on
 * the settings' grid. Collective. */
int struts_add(struct field *with_struts, const struct field *masks, const struct settings *settings,
               const bool along[3]);

#endif
