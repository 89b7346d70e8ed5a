/* An Abaqus material card with an anisotropic stiffness. */
#ifndef STARCELL_IO_EXPORT_CARD_H
#define STARCELL_IO_EXPORT_CARD_H

#include "geometry/measure.h"
#include "objective/evaluation.h"

/* `cell` is a part with this geometry, or with NULL a 0/1 cell. */
int card_write(const char *path, const struct evaluation *cell, const struct geometry *part,
               const struct material *material);

#endif
