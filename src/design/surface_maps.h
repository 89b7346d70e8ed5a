/* The design maps of the surface stage, and its penalties:
 *
 *     x -- Gaussian filter -- displacement --> level set -- ramp --> rho
 *
 * x moves the surface of a given level set, and leaves it alone at 1/2. The maps work on the search's site.
 * The penalties are this stage's regularisation, and stay on the host. Every call is collective. */
#ifndef STARCELL_DESIGN_SURFACE_MAPS_H
#define STARCELL_DESIGN_SURFACE_MAPS_H

#include "codelets/design/level_set.h"
#include "codelets/design/surface_penalty.h"
#include "design/feature.h"
#include "design/maps.h"

struct displacement_map {
    struct design_map map;
    struct displacement fields;
};

struct ramp_map {
    struct design_map map;          /* its input is the level set */
    struct field *penalty_gradient; /* as the host writes it */
    double price;                   /* the derivative of the volume's penalty by one density */
};

struct surface_maps {
    const struct site *site;
    struct grid grid; /* of the whole cell */
    double reach;     /* of the signed distances */
    double blur;      /* of a start */
    struct filter_map filter;
    struct displacement_map displacement;
    struct ramp_map ramp;
    struct field *origin, *unfolded;        /* whole, on the host; the second is the level set of a folded site */
    struct field *placed_origin, *fixed[2]; /* on the site */
    struct reduction penalty_sum;

    /* The caller may change these between searches. */
    struct surface_penalty penalty;
    /* An augmented Lagrangian holds the volume fraction V: weight (excess of V + shift over the interval)^2. */
    struct interval volume;
    double volume_weight, volume_shift;
};

/* The site is on the feature's finest grid. `masks` is as for constraints_create. The maps must be destroyed even after
 * a failure, and a zeroed struct may be. The caller writes the origin, and then has it placed. */
int surface_maps_create(struct surface_maps *maps, const struct site *site, const struct feature_options *feature,
                        const struct field *masks);
void surface_maps_destroy(struct surface_maps *maps);

int surface_maps_place_origin(const struct surface_maps *maps);

/* Writes what surface_level_set returns, from a whole x on the host that is not filtered. */
int surface_maps_displace(struct surface_maps *maps, const struct field *offset);

/* Widens the blur and the filter as far as a part with no wall or gap below `width` allows. */
void surface_maps_smooth(struct surface_maps *maps, double width);

/* Writes the origin: the blurred signed distance of a 0/1 cell. */
int surface_maps_start(struct surface_maps *maps, const struct field *cell);

/* Writes the blurred signed distance of the origin's surface. */
int surface_maps_redistance(struct surface_maps *maps, struct field *distance);

/* For the host, and whole: that of the x last evaluated. */
static inline struct field *surface_level_set(const struct surface_maps *maps)
{
    return maps->unfolded ? maps->unfolded : maps->site->on_device ? maps->site->outbound : maps->ramp.map.input;
}

/* The penalties of that x, whose derivatives the maps' transposes include. The first call returns at once. */
int submit_surface_penalties(struct surface_maps *maps);
int surface_penalties(struct surface_maps *maps, double volume_fraction, double *value);

#endif
