/* Grey necks and gaps carry load, so a search cannot let them go; and they sit on top of the thinness penalty, which
 * has no slope there. Welding makes them solid, and the penalty's barrier keeps them so. */
#ifndef STARCELL_DESIGN_WELD_H
#define STARCELL_DESIGN_WELD_H

#include "design/model.h"

/* Adds solid to `design` around each place that is too thin. Collective. */
int weld(const struct model *model, struct field *design);

#endif
