/* A part is a cell with a smooth surface. Its tensors come from the exact shares that it fills of the voxels of two
 * grids, with a stiffness that is linear in the share, and from Richardson's extrapolation. Every call is collective.
 */
#ifndef STARCELL_DESIGN_PART_H
#define STARCELL_DESIGN_PART_H

#include "codelets/geometry/shares.h"
#include "design/plan.h"

/* One of the three. */
struct part {
    const struct field *level_set; /* at the centres of the voxels of any grid; positive in the solid */
    const struct triangles *mesh;
    const struct field *shares; /* on the plan's grid, for strength only; no finer grid can be made of them */
    bool overlaps;              /* some of the mesh's shells do */
    bool has_corners;           /* it may have sharp ones, as an STL or a lattice does */
    bool is_sharp;              /* it is known to have them */
    bool cut[3];                /* axes along which it is known not to connect */
};

/* `shares` comes from field_create_host on any grid. */
int submit_part_shares(struct field *shares, const struct part *part, int dim);
/* The model of a part's shares on the plan's grid, for every tensor that the material has. */
struct model_options part_model(const struct plan *plan, struct costs *costs);

/* The grid from which the ladders of finer ones start, and one with that multiple of its points along each axis. */
struct grid part_first_rung(const struct grid *grid, const struct part *part);
struct grid part_rung(struct grid grid, double factor);
/* Whether a ladder may go that far, if the memory allows. */
bool part_rung_is_allowed(const struct grid *grid);

/* The relative change by the extrapolation: of the whole tensor, and of the modulus that changes most. */
struct part_correction {
    double tensor, modulus;
};

struct part_measurement {
    struct context *context;
    struct part part;
    struct grid grid;
    struct model_options options;
    double tolerance;
    int rung, next;           /* of the ladder of grids: the one last solved, and the one that the accuracy needs */
    struct evaluation solved; /* on that rung */
    struct part_correction correction;
};
/* Sets the tensors, the volume fraction, the solves and the uncertainty from two multiples of the plan's grid. */
int part_estimate(struct part_measurement *measurement, struct context *context, const struct plan *plan,
                  const struct part *part, struct costs *costs, struct evaluation *result);
/* Goes on to grids as fine as the accuracy needs and the memory allows. */
int part_refine(struct part_measurement *measurement, struct evaluation *result);

/* Otherwise the void is a second material. */
bool part_has_empty_void(const struct part_measurement *measurement);

static inline bool part_is_measured(const struct part_measurement *measurement)
{
    return measurement->next == measurement->rung;
}

/* For a dry run: creates the least that this needs, and destroys it again. */
int part_allocate(struct context *context, const struct plan *plan);

#endif
