/* The benchmark of K u beside a plain copy, both through the task graph. */
#ifndef STARCELL_PHYSICS_KERNEL_SPEED_H
#define STARCELL_PHYSICS_KERNEL_SPEED_H

#include "physics/cell_problem.h"

/* Medians over repeated K u, and over copies of a field as large as u. */
struct kernel_speed {
    double seconds, bytes; /* of one K u: u and s read, the result written */
    double copy_bytes_per_second;
};

/* The cell has been solved for `scale`. Collective. */
int measure_kernel_speed(const struct cell *cell, const struct field *scale, enum precision precision,
                         struct kernel_speed *speed);

#endif
