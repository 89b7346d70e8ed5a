/* Fixed solid that carries no load gives a search no reason to join it to the rest. */
#ifndef STARCELL_DESIGN_TETHER_H
#define STARCELL_DESIGN_TETHER_H

#include "design/model.h"

/* Grows each loose piece of fixed solid in `design` until it meets the largest piece. Collective. */
int tether(const struct model *model, struct field *design);

#endif
