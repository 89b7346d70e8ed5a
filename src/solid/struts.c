#include "solid/struts.h"

#include "base/error.h"
#include "runtime/copy.h"
#include "solid/feature.h"

#include <math.h>

struct struts {
    struct grid grid;
    double thickness;
    const bool *along;
};

static bool in_a_strut(const struct struts *struts, const size_t at[3])
{
    int outside = 0, last_outside = 0;
    for (int axis = 0; axis < struts->grid.dim; axis++) {
        const double offset = fabs((double)at[axis] + 0.5 - struts->grid.n[axis] / 2.0);
        if (2 * offset >= struts->thickness / grid_spacing(&struts->grid, axis) + 1) {
            outside++;
            last_outside = axis;
        }
    }
    return outside == 0 || (outside == 1 && struts->along[last_outside]);
}

static int mark_struts(void *values, int first, int count, void *context)
{
    const struct struts *struts = context;
    const size_t plane = grid_plane_points(&struts->grid), depth = (size_t)struts->grid.n[2];
    double *marks = values;
    for (size_t i = 0; i < plane * (size_t)count; i++)
        if (marks[i] == 0 && in_a_strut(struts, (size_t[]){(size_t)first + i / plane, i % plane / depth, i % depth}))
            marks[i] = 1;
    return STARCELL_OK;
}

int struts_add(struct field *with_struts, const struct field *masks, const struct settings *settings,
               const bool along[3])
{
    struct struts struts = {.along = along};
    TRY(settings_grid(settings, &struts.grid));
    struts.thickness = feature_on(settings, &struts.grid).thickness;
    TRY(masks ? submit_copy(with_struts, masks) : submit_zero(with_struts));
    return field_visit(with_struts, ACCESS_UPDATE, mark_struts, &struts);
}
