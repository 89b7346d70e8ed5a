/* What a part is worth. */
#ifndef STARCELL_DESIGN_SCORE_H
#define STARCELL_DESIGN_SCORE_H

#include "design/goal.h"
#include "design/plan.h"
#include "geometry/measure.h"

#include <math.h>

/* What it may lack, from the least to the gravest. */
enum flaw { FLAW_NONE, FLAW_WEAK, FLAW_VOLUME, FLAW_CAVITY, FLAW_THIN, FLAW_PERCOLATION };

/* A wall or gap below this share of its limit is a flaw, and so is a volume fraction that is further off than this. */
static const double WIDTH_PROMISE = 0.95, VOLUME_PROMISE = 5e-3;

struct part_score {
    struct evaluation value; /* with the misfit of the part's own tensors */
    struct widths widths;    /* outside the masks */
    bool percolates[3];
    long pieces, cavities; /* the second only under open pores */
    enum flaw flaw;
    enum grade grade;        /* of the value alone */
    double barrier, bending; /* of the surface penalty, as they stood for a further round */
};

static inline struct widths least_widths(struct widths a, struct widths b)
{
    return (struct widths){fmin(a.wall, b.wall), fmin(a.gap, b.gap)};
}

/* That of the thinnest wall or the narrowest gap, as a share of its limit. */
double score_least_width(const struct part_score *score, const struct plan *plan);

/* The gravest one, from the score's shape and the part's value, which may be NULL. */
enum flaw score_flaw(const struct part_score *score, const struct plan *plan, const struct evaluation *value);
/* Sets all but the value, and of the flaws all but the value's. `cell` holds the level set's 0/1 voxels. Collective.
 */
int score_shape(struct part_score *score, const struct plan *plan, const struct field *level_set,
                const struct field *cell, const struct field *masks);
/* Adds the misfit, the grade and the value's flaws, once the caller has measured the tensors. */
int score_value(struct part_score *score, const struct plan *plan);

/* Measures the value's peak stress, if the target concerns it. Collective. */
int score_peak(struct part_score *score, const struct plan *plan, const struct field *level_set, struct costs *costs);

/* Measures a part and sets all of that. `cell` receives its 0/1 voxels. Collective. */
int score_part(struct part_score *score, const struct plan *plan, const struct field *level_set, struct field *cell,
               const struct field *masks, struct costs *costs);

/* A graver flaw outweighs a better grade, and that outweighs any misfit. */
bool score_is_better(const struct part_score *score, const struct part_score *other);

#endif
