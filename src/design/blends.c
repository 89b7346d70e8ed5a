#include "design/blends.h"

#include "base/error.h"
#include "base/family.h"
#include "codelets/vector/vector.h"
#include "geometry/density.h"
#include "runtime/machine/ranks.h"

/* Between the shapes that are examined, the level set changes by no more than this share of the least width. */
static const double MOVE_PER_WIDTH = 0.25;
enum { FEWEST_INTERVALS = 4, MOST_INTERVALS = 32 };

int submit_blend(struct field *blend, const struct field *from, const struct field *to, double share)
{
    return submit_vector_combine(blend, family_blend(1, 0, share), from, family_blend(0, 1, share), to, NULL);
}

struct extent {
    size_t plane_points;
    double largest;
};

static int find_largest(void *values, int first, int count, void *closure)
{
    (void)first;
    struct extent *extent = closure;
    for (size_t i = 0; i < (size_t)count * extent->plane_points; i++)
        extent->largest = fmax(extent->largest, fabs(((const double *)values)[i]));
    return STARCELL_OK;
}

/* Enough that a hole or a strut which comes or goes on the way is seen while it is too thin. */
static int count_intervals(const struct plan *plan, const struct blends *blends, int *intervals)
{
    const double move = MOVE_PER_WIDTH * fmin(plan->feature.diameter, plan->feature.gap);
    struct extent change = {grid_plane_points(&plan->grid), 0};
    TRY(submit_vector_combine(blends->level_set, 1, blends->to, -1, blends->from, NULL));
    TRY(field_visit(blends->level_set, ACCESS_READ, find_largest, &change));
    *intervals = FEWEST_INTERVALS;
    while (*intervals < MOST_INTERVALS && ranks_any(field_ranks(blends->from), change.largest > *intervals * move))
        *intervals += 2; /* so that the halfway one is among them */
    return STARCELL_OK;
}

int blends_score_shapes(struct part_score *worst, const struct plan *plan, const struct blends *blends)
{
    int intervals = 0;
    *worst = (struct part_score){.widths = {INFINITY, INFINITY}};
    TRY(count_intervals(plan, blends, &intervals));
    for (int i = 1; i < intervals && worst->flaw == FLAW_NONE; i++) {
        struct part_score shape;
        TRY(submit_blend(blends->level_set, blends->from, blends->to, (double)i / intervals));
        TRY(submit_dilation(blends->cell, blends->level_set, 0, ONE_VOXEL));
        TRY(score_shape(&shape, plan, blends->level_set, blends->cell, blends->masks));
        worst->widths = least_widths(worst->widths, shape.widths);
        worst->flaw = shape.flaw;
    }
    return STARCELL_OK;
}
