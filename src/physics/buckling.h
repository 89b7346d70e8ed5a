/* Linear buckling of a solved cell that is repeated without end. Every call is collective. */
#ifndef STARCELL_PHYSICS_BUCKLING_H
#define STARCELL_PHYSICS_BUCKLING_H

#include "physics/buckling_problem.h"

enum { MAX_WAVES = 128 };

/* The phase across the cell along each axis, over pi, in (-1, 1]. */
struct wave {
    double phases[3];
};

/* A wave that has been solved for. */
struct buckling_mode {
    double softening; /* 1 over its factor, or less if the wave was given up */
    struct wave wave;
    bool long_wave;
    double direction[3];
};

enum { MAX_RIVALS = 3 };

struct buckling {
    double factor;      /* on the mean stress; 0 for a mechanism, and NAN if none was found below the ceiling */
    double ceiling;     /* the factor that strains the solid by 30 %, beyond which only its surface ripples */
    double uncertainty; /* that the grid leaves in the factor, relative; NAN if there was only one grid */
    struct wave wave;   /* all 0 for a long wave */
    bool long_wave;
    double direction[3]; /* of a long wave: the unit normal of its bands */
    int wave_count;      /* that were searched besides the long ones */
    struct wave waves[MAX_WAVES];
    struct buckling_mode rivals[MAX_RIVALS]; /* the lowest mode, and those that a finer grid may favour */
    int rival_count;
    bool ran_out; /* of iterations, so the factor may be too high */
};

/* Searches the long waves, all with phases of 0 or pi, those with 2 pi / 3 along one axis, longer ones along a thin
 * axis, and then the neighbours of the lowest. */
int buckling_search(struct buckling *buckling, const struct prestress *prestress, int max_iterations);
/* Solves for the rivals again, on a finer grid. The result is that grid's, without an uncertainty. */
int buckling_refine(struct buckling *buckling, const struct prestress *prestress, int max_iterations);
/* Solves for the lowest mode on this grid, and writes it as submit_mode_values does, with a mean square of 1. */
int buckling_shape(struct field *out, const struct buckling *buckling, const struct prestress *prestress,
                   int max_iterations);

/* For a dry run: creates the most that these need, and destroys it again. */
int buckling_allocate(const struct solved_cell *cell, const struct grid *grid);

#endif
