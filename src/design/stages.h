/* The table of stages that the driver runs. A grey and a printable design differ in their tables. */
#ifndef STARCELL_DESIGN_STAGES_H
#define STARCELL_DESIGN_STAGES_H

#include "design/model.h"
#include "optimize/search.h"

enum { MAX_STAGES = 16, AUTOMATIC_COARSE_GRIDS = -1 };

enum stage_kind {
    STAGE_SEARCH, /* by a method of optimize/methods.h */
    STAGE_SURFACE /* by rounds of such searches on a level set */
};

/* When closed cavities get their channels, under open pores. */
enum draining { DRAIN_NEVER, DRAIN_FIRST, DRAIN_BETWEEN_STEPS };

struct stage {
    enum stage_kind kind;
    struct grid grid;
    struct model_terms terms;
    struct search_options search;

    double share; /* of the steps that are left */
    int most_steps;
    bool rounds_up;      /* that share, so that a short run leaves no early stage without a step */
    bool optional;       /* without a step it does not even evaluate the design */
    bool starts_cold;    /* its first solves start from zero, as they do in a run that resumes there */
    bool ends_when_slow; /* once the objective has all but ceased to fall */

    enum draining draining;
    double channel_diameter; /* in voxels */
    bool thickens;           /* it first makes thin places thick, and connects loose fixed solid */
};

struct stages {
    int count;
    struct stage at[MAX_STAGES]; /* the last is on the plan's grid */
};

/* How many coarser grids to use. A table takes fewer if they would have too few points along an axis. */
struct coarse_grids {
    int asked;      /* or AUTOMATIC_COARSE_GRIDS */
    bool automatic; /* or else that means none */
};
enum { FEWEST_GREY_POINTS = 4, FEWEST_PRINTABLE_POINTS = 8 };

/* Both derive the table from the grid, terms and search of `finest`, and return the number of coarser grids. */
int grey_stages(struct stages *stages, const struct stage *finest, struct coarse_grids grids);
int printable_stages(struct stages *stages, const struct stage *finest, struct coarse_grids grids,
                     const struct feature_options *feature);

/* Where the finest grid resolves walls and gaps many times over, this makes the table of a draft on a coarser one, with
 * one more stage that moves the surface on the finest. Otherwise it returns false. */
bool drafting_stages(struct stages *stages, const struct stage *finest, const struct feature_options *feature);

/* What a run is after: a tensor or a plain maximum, a maximum under a given Poisson's ratio, or a low peak stress. */
enum purpose { FOR_TENSOR, FOR_RATIO, FOR_STRESS };
/* Changes the table of printable_stages for an attempt, counted from 0. Under FOR_RATIO all attempts are alike. */
void printable_stages_vary(struct stages *stages, int attempt, enum purpose purpose);
/* The search of those stages needs no tighter solves than this. */
static const double PRINTABLE_SOLVE_TOLERANCE = 3e-3;

/* By this factor interfaces are narrower in stage `to` than in stage `from`. */
static inline double stage_sharpening(const struct stage *from, const struct stage *to)
{
    const struct regularization *before = &from->terms.regularization, *after = &to->terms.regularization;
    return after->weight > 0 ? before->interface_width / after->interface_width : 1;
}

#endif
