/* What the stages on one grid share: the cell problem, the constraints and the way between host and device. Every call
 * is collective. */
#ifndef STARCELL_DESIGN_MODEL_H
#define STARCELL_DESIGN_MODEL_H

#include "design/feature.h"
#include "design/voxel_map.h"
#include "geometry/constraints.h"
#include "objective/problem.h"

enum { MODEL_HOST_FIELDS = 1 };

struct model {
    struct context *context;
    struct settings settings; /* the run's; the problem follows a change of the material */
    struct grid grid;
    struct feature feature;
    struct problem *problem;
    struct constraints *constraints; /* all but the volume fraction, which holds for the physical density */
    struct voxel_map map;
    struct field *zeros; /* on the host */
};

/* `host_fields` is the run's memory, as for problem_create. The model must be destroyed even after a failure. */
int model_create(struct model **model, struct context *context, const struct settings *settings,
                 const struct grid *grid, const struct field *masks, double host_fields);
/* NULL is allowed. */
void model_destroy(struct model *model);

/* A float64 host field on the model's grid. */
int model_field(const struct model *model, struct field **field);

/* The filtered density of `design`, with the masks' values. */
int model_filter(const struct model *model, struct field *filtered, const struct field *design);
/* The transpose of that. It changes `by_filtered`. */
int model_filter_transpose(const struct model *model, struct field *by_design, struct field *by_filtered);

/* The misfit of a physical density on the host. */
int model_evaluate(struct model *model, const struct field *density, double tolerance, struct evaluation *result);

#endif
