/* Design maps. A chain of them leads from the optimiser's variables to the density of each voxel, and their transposes
 * lead the gradient back:
 *
 *     a grey design         x -- transfer -- (gather, if x is nodal) --> rho
 *     a printable design    x -- filter -- transfer -- projection -----> rho
 *     its surface stage     x -- those of surface_maps.h -- transfer --> rho
 *
 * The transfer leads from the search's site to the solver's slabs. A cell with mirror planes has a fold after all of
 * these. All fields hold one float64 per point. Each map must be destroyed even after a failure to create it, and a
 * zeroed one may be. Every call is collective. */
#ifndef STARCELL_DESIGN_MAPS_H
#define STARCELL_DESIGN_MAPS_H

#include "codelets/design/filter.h"
#include "codelets/design/projection.h"
#include "design/site.h"
#include "geometry/constraints.h"
#include "objective/problem.h"

struct design_map {
    int (*apply)(struct design_map *map, struct field *output, const struct field *input);
    /* by_input = J' by_output, with J the derivative at the input last applied. It may overwrite `by_output`. */
    int (*transpose)(struct design_map *map, struct field *by_input, struct field *by_output);
    /* Where the map before this one writes, and where it finds the derivative by that. */
    struct field *input, *by_input;
};

enum { MAX_MAPS = 5 };

struct chain {
    int count;
    struct design_map *maps[MAX_MAPS];
};

int chain_apply(const struct chain *chain, struct field *density, const struct field *design);
/* It may overwrite `by_density`, and the density. */
int chain_transpose(const struct chain *chain, struct field *by_design, struct field *by_density);

/* A filter, after which pinned values are restored. It comes first, and holds no field. */
struct filter_map {
    struct design_map map;
    int dim;
    struct filter filter;
    struct constraints *constraints; /* may be NULL */
};
struct filter_map filter_map_of(int dim, struct filter filter, struct constraints *constraints);

/* From a site on the host to a GPU, it goes through one pinned staging field each way. */
struct transfer_map {
    struct design_map map;
    struct field *outgoing, *incoming; /* staging, as the host sees it */
    /* NULL, or what the transpose adds, which spares a pass over the result. It may be that result. */
    const struct field *addend;
};
/* It holds an input only if it `follows` another map. Without `both_ways` it has no transpose. */
int transfer_map_create(struct transfer_map *transfer, const struct site *site, bool follows, bool both_ways);
void transfer_map_destroy(struct transfer_map *transfer);

/* On the device: from nodal values to the mean of their interpolant over each voxel. */
struct gather_map {
    struct design_map map;
    int dim;
    enum element_type element;
};
int gather_map_create(struct gather_map *gather, const struct field *output, int dim, enum element_type element);
void gather_map_destroy(struct gather_map *gather);

/* On the device: from the voxels of the site, which may be an octant's already, to those of the solver's octant. */
int fold_map_create(struct design_map *fold, const struct site *site, const struct problem_options *whole);
void fold_map_destroy(struct design_map *fold);

/* On the device: the smoothed threshold of projection_formulas.h. Under a volume fraction it shifts the threshold until
 * the density has an allowed mean. */
struct projection_map {
    struct design_map map;
    struct projection projection;
    struct interval volume_fraction;
    /* The map's own terms of the objective, whose derivatives its transpose includes: the weights of the squared shift
     * of the threshold, and of the material used. */
    double shift_weight, material_weight;

    struct reduction sums;
    bool holds_volume;                       /* as last applied */
    double points, greyness, solid_fraction; /* the last two as last applied; greyness is the sum of rho (1 - rho) */
};
/* The transpose writes into `output`, which spares a field. */
int projection_map_create(struct projection_map *projection, struct field *output, const struct grid *grid,
                          struct interval volume_fraction);
void projection_map_destroy(struct projection_map *projection);
/* Those terms, for the density last applied, whose mean the caller has found. */
double projection_map_penalty(struct projection_map *projection, double solid_fraction);

#endif
