/* A material card for Abaqus and CalculiX, with an anisotropic stiffness, expansion and conductivity. */
#ifndef STARCELL_IO_EXPORT_CARD_H
#define STARCELL_IO_EXPORT_CARD_H

#include "geometry/measure.h"
#include "objective/evaluation.h"

struct card {
    const struct material *material;
    const struct evaluation *cell;
    const struct geometry *part;    /* NULL for a cell of voxels */
    const struct evaluation *prism; /* where card_needs_prism: the tensors of the cell, extruded along z */
    bool gives_way;                 /* freely, under some stress */
};

/* With several materials, the plane-strain solution does not tell how the cell responds along z. */
static inline bool card_needs_prism(const struct material *material)
{
    return material->phases && material->dim == 2 && material->plane == PLANE_STRAIN;
}

int card_write(const char *path, const struct card *card);

#endif
