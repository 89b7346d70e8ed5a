/* The built-in lattices, as level sets. */
#ifndef STARCELL_GEOMETRY_LATTICE_H
#define STARCELL_GEOMETRY_LATTICE_H

#include "base/grid.h"

struct lattice {
    const struct lattice_kind *kind;
    struct grid grid; /* of the level set that defines its surface */
    double offset;    /* half the thickness of its walls or struts */
};

/* The NAME of lattice:NAME, and NULL for any other design. */
const char *lattice_name(const char *design);
/* Sets the kind, and gives the grid its dimension and the lengths of the least cell, of which the longest is 1. An
 * unknown name is refused with the known ones. */
int lattice_find(struct lattice *lattice, const char *name);
/* Chooses the grid's points, and the offset at which the surface holds this share of the cell. Other lengths stretch
 * the lattice, while struts and 2D walls keep one thickness. */
int lattice_fill(struct lattice *lattice, double volume_fraction);
/* Whether its struts or walls meet in sharp corners. */
bool lattice_is_sharp(const struct lattice *lattice);
/* Planes [first, first + count) of the level set, on any grid over the cell. */
void lattice_level_set(const struct lattice *lattice, const struct grid *grid, double *values, int first, int count);

#endif
