/* The dimensions, variables and attributes of a result. */
#ifndef STARCELL_IO_RESULT_RESULT_HEADER_H
#define STARCELL_IO_RESULT_RESULT_HEADER_H

#include "io/result/cdf_commit.h"
#include "io/result/result.h"

#include <netcdf.h>
#include <time.h>

enum { MODULUS_COUNT = 4 }; /* K, G, E, nu */

/* What is known when a run starts. */
struct run_description {
    struct settings settings;
    struct grid grid;
    struct result_origin origin;
    time_t created;
    nc_type density_type;
    char *control;
    int load_cases;
    struct isotropic_moduli target_moduli;
    bool conducts, has_level_set;
    const struct family *family; /* NULL, or the one whose members the frames are */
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

/* The caller frees the bytes, also after a failure. Until the run has an outcome, the layout depends on the state only
 * through its rooms; the outcome makes it no longer. A frame holds the density, the deformations and the stresses of
 * the load cases, the moduli, the conductivity and the level set, in this order. With 0 for `first_frame`, the frames
 * follow at once. */
int header_encode(struct cdf_header *header, const struct run_description *run, const struct run_state *state,
                  uint64_t first_frame);

static inline double modulus_at(struct isotropic_moduli moduli, int index)
{
    const double values[MODULUS_COUNT] = {moduli.bulk, moduli.shear, moduli.young, moduli.poisson};
    return values[index];
}

#endif
