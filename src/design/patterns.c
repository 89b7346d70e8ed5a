#include "design/patterns.h"

#include "base/error.h"
#include "runtime/task/copy.h"

#include <assert.h>
#include <math.h>

/* Of the edges. A pore on the very corner would allow only walls of an even number of voxels. */
static const double ECCENTRICITY[3] = {0.013, 0.029, 0.047};

struct pattern {
    struct grid grid;
    /* Updates the value of the voxel that lies this far from the cell's centre, in spacings. */
    void (*paint)(const struct pattern *pattern, const double offset[3], double *value);
    double thickness;
    const bool *along;
};

static int paint_planes(void *values, int first, int count, void *closure)
{
    const struct pattern *pattern = closure;
    const int *n = pattern->grid.n;
    double *value = values;
    for (int x = first; x < first + count; x++)
        for (int y = 0; y < n[1]; y++)
            for (int z = 0; z < n[2]; z++)
                pattern->paint(pattern, (double[]){x - (n[0] - 1) / 2.0, y - (n[1] - 1) / 2.0, z - (n[2] - 1) / 2.0},
                               value++);
    return STARCELL_OK;
}

static void paint_single_pore(const struct pattern *pattern, const double offset[3], double *value)
{
    double depth = 1;
    assert(pattern->grid.dim <= 3);
    for (int axis = 0; axis < pattern->grid.dim; axis++)
        depth *= sin(M_PI * (offset[axis] / pattern->grid.n[axis] + ECCENTRICITY[axis]));
    *value = 1 - fabs(depth);
}

int pattern_single_pore(struct field *density, const struct grid *grid)
{
    return field_visit(density, ACCESS_WRITE, paint_planes,
                       &(struct pattern){.grid = *grid, .paint = paint_single_pore});
}

static void paint_struts(const struct pattern *pattern, const double offset[3], double *value)
{
    int outside = 0, last_outside = 0;
    for (int axis = 0; axis < pattern->grid.dim; axis++)
        if (2 * fabs(offset[axis]) >= pattern->thickness / grid_spacing(&pattern->grid, axis) + 1) {
            outside++;
            last_outside = axis;
        }
    if (*value == 0 && (outside == 0 || (outside == 1 && pattern->along[last_outside])))
        *value = 1;
}

int pattern_struts(struct field *with_struts, const struct field *masks, const struct grid *grid, double thickness,
                   const bool along[3])
{
    struct pattern struts = {*grid, paint_struts, thickness, along};
    TRY(masks ? submit_copy(with_struts, masks) : submit_zero(with_struts));
    return field_visit(with_struts, ACCESS_UPDATE, paint_planes, &struts);
}
