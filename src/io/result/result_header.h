/* The dimensions, variables and attributes of a result. Functions need netCDF's lock, and return its status. */
#ifndef STARCELL_IO_RESULT_RESULT_HEADER_H
#define STARCELL_IO_RESULT_RESULT_HEADER_H

#include "io/result/result.h"

enum { MODULUS_COUNT = 4 }; /* K, G, E, nu */

struct result_variables {
    int density, deformation, stress, moduli[MODULUS_COUNT];
    int conductivity; /* -1 without conduction */
};

/* What is known when a run starts. */
struct run_description {
    struct settings settings;
    struct grid grid;
    struct result_origin origin; /* its texts last only until header_define */
    char *control;
    int load_cases;
    struct isotropic_moduli target_moduli;
    bool conducts;
};

/* What changes while it runs. */
struct run_state {
    struct result_step *steps;
    int *frame_iterations;
    size_t step_count, frame_count;
    int stages_left;                      /* of the last frame */
    size_t step_room, frame_room;         /* lengths of the padded attributes */
    const struct result_outcome *outcome; /* NULL while it runs */
};

/* In define mode, on a new file. */
int header_define(int file, const struct run_description *run, const struct run_state *state,
                  struct result_variables *variables);
/* In data mode the header cannot grow, so the rooms must be those of the last call in define mode. */
int header_put_state(int file, const struct run_state *state);

static inline double modulus_at(struct isotropic_moduli moduli, int index)
{
    const double values[MODULUS_COUNT] = {moduli.bulk, moduli.shear, moduli.young, moduli.poisson};
    return values[index];
}

#endif
