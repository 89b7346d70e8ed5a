/* Solid that a search would not add by itself. Both calls are collective, and need a model that projects. */
#ifndef STARCELL_DESIGN_THICKEN_H
#define STARCELL_DESIGN_THICKEN_H

#include "design/model.h"

/* Adds solid to `design` around each place that is too thin. Grey necks and gaps carry load, so a search cannot let
 * them go; and they sit on top of the thinness penalty, which has no slope there. Once they are solid, the penalty's
 * barrier keeps them so. */
int thicken(struct model *model, struct field *design);

/* Grows each loose piece of fixed solid in `design` until it meets the largest piece. It carries no load, and so gives
 * a search no reason to join it to the rest. */
int connect_fixed_solid(struct model *model, struct field *design);

#endif
