/* Strain and stress in each voxel of the design last homogenised. Rank 0 holds the whole cell, in float32. */
#ifndef STARCELL_OBJECTIVE_LOCAL_FIELDS_H
#define STARCELL_OBJECTIVE_LOCAL_FIELDS_H

#include "physics/cell_problem.h"
#include "physics/material.h"

/* An elastic cell problem, with the voxels' densities and stiffness scales. All must outlive the fields. */
struct solved_cell {
    struct grid grid;
    struct material material;
    const struct cell *cell;
    const struct field *density, *scale;
};

struct local_fields;

/* These three are collective. */
int local_fields_create(struct local_fields **fields, const struct solved_cell *source);
int local_fields_load_material(struct local_fields *fields);
/* Takes the response to a mean strain, in Voigt order with engineering shear. */
int local_fields_load_strain(struct local_fields *fields, const double strain[MAX_STRAINS]);
void local_fields_destroy(struct local_fields *fields);

/* Means over a voxel, as 3 x 3 tensors in 2D too. */
struct local_values {
    double strain[3][3], stress[3][3];
    double von_mises; /* of that stress */
};

/* On rank 0. Both are fastest if at[0] varies fastest. */
double local_density(const struct local_fields *fields, const int at[3]);
struct local_values local_values(const struct local_fields *fields, const int at[3]);

#endif
