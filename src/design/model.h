/* The objective of a design x on one grid: a chain of design maps, the problem behind it, and the penalties. The
 * regularisation stays on the host. With phi the filtered design, or x itself if there is no filter,
 *
 *     f(x) = responses(rho(x)) + regularisation(phi) + thinness(phi) + the projection's own terms
 *
 * In the surface stage the penalties are those of surface_maps.h instead.
 * Designs, directions and results are fields of the model's site. Every call is collective. */
#ifndef STARCELL_DESIGN_MODEL_H
#define STARCELL_DESIGN_MODEL_H

#include "design/surface_maps.h"
#include "objective/problem.h"
#include "objective/regularization.h"

/* What may change from stage to stage. A term with the weight 0 is left out. */
struct model_terms {
    double void_ratio;
    double slack; /* see struct maximum */
    struct stress_terms stress;
    struct regularization regularization;
    int sharpness; /* of the projection; with 0 the design is neither filtered nor projected, and the rest is unused */
    double thinness_weight, barrier, shift_weight, material_weight;
};

struct model_options {
    struct problem_options problem;
    enum design_space space;
    struct model_terms terms; /* the first; later ones may have a regularisation only if these do */
    struct constraint_options constraints;
    const struct field *masks; /* for constraints_create */
    bool constrained;          /* or else the model has no constraints */
    struct site_kind site;     /* which is folded only if the problem is, and the design has voxels */
    bool projects;             /* some terms will have a sharpness; the projection then holds the volume fraction */
    struct feature feature;    /* if it does */
};

struct model {
    struct context *context;
    struct model_options options;
    struct site site;
    struct problem *problem;         /* on the octant, if the constraints give the cell mirror planes */
    struct constraints *constraints; /* may be NULL */

    struct filter_map filter;
    struct transfer_map transfer;
    struct gather_map gather;
    struct projection_map projection;
    struct design_map fold;       /* zero without those planes */
    struct surface_maps *surface; /* the caller's, or NULL */
    struct chain chain;

    struct phase_field energy; /* of the regularisation */
    struct field *energy_gradient, *tension;
    struct site products;      /* a second way to the host and back, for Hessian products */
    const struct field *shown; /* phi as the host sees it */
    struct field *variables;   /* what model_place writes, on a site apart */
    struct reduction energy_sum, thinness_sum;
};

/* The model must be destroyed even after a failure. NULL may be. */
int model_create(struct model **model, struct context *context, const struct model_options *options);
void model_destroy(struct model *model);
/* Puts the chain together for these terms. The next solves still start from the last solutions. */
void model_set_terms(struct model *model, const struct model_terms *terms);
/* Puts these maps before a model that projects, under terms without a sharpness, and makes the stiffness linear in the
 * density. NULL undoes that, and drops the problem's defect. */
void model_set_surface(struct model *model, struct surface_maps *surface);

/* Puts a design from the host on the site, and the constraints' pins with it. `placed` may be the same field. */
int model_place(struct model *model, struct field *design, struct field **placed);

/* Solves to |r| <= tolerance |b|. Under USE_TENSORS the design may be any field on the grid. */
int model_evaluate(struct model *model, const struct field *design, double tolerance, struct evaluation *result);
int model_evaluate_from_host(struct model *model, struct field *design, double tolerance, struct evaluation *result);
/* At the design last evaluated. Takes a solve only for the peak stress, and may return before its tasks have run. */
int model_gradient(struct model *model, struct field *gradient);
/* The Hessian at the design last evaluated, which `design` must still hold, times `direction`. The chain must be
 * linear, so the terms have no sharpness. */
int model_hessian_product(struct model *model, const struct field *design, const struct field *direction,
                          double tolerance, struct field *product, struct solve_report *solves);
/* Writes rho of the design last evaluated under a projection. */
int model_density(const struct model *model, struct field *density);

/* A float64 host field on the model's grid. */
int model_field(const struct model *model, struct field **field);
/* Writes phi of any design, with both on the host. */
int model_filter(struct model *model, struct field *filtered, const struct field *design);

struct lone_model {
    struct context *context;
    struct model_options options;
};
/* For dry runs: creates the model that a struct lone_model describes, and destroys it again. */
int allocate_lone_model(void *closure);

/* Evaluates one design with a model of its own, unless that would not fit in memory. */
int model_evaluate_once(struct context *context, const struct model_options *options, const struct field *design,
                        double tolerance, struct evaluation *result);

#endif
