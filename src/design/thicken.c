#include "design/thicken.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/geometry/morphology.h"
#include "codelets/vector/add.h"
#include "codelets/vector/vector.h"
#include "geometry/pieces.h"
#include "runtime/task/copy.h"

#include <math.h>

static const double LEAST_DEFICIT = 0.3;
/* Of the filter's half base. */
static const double BALL_RADIUS = 0.5;

enum { BODY, LOOSE, GROWN, FIELDS };

static int add_balls(struct model *model, struct field *design, struct field **fields)
{
    struct field *added = fields[0], *deficit = fields[1];
    const struct thinness thinness = model->options.feature.thinness;
    struct ball ball;
    for (int axis = 0; axis < 3; axis++)
        ball.radius[axis] = fmax(0.5, BALL_RADIUS * thinness.radius[axis]);
    TRY(model_filter(model, added, design));
    TRY(submit_thinness(deficit, added, thinness, NULL));
    TRY(submit_dilation(added, deficit, LEAST_DEFICIT, ball));
    TRY(submit_add(design, design, added));
    TRY(submit_stretch(design, 0, 0, 1));
    return constraints_enforce(model->constraints, design);
}

/* Leaves only the largest piece in the body, and takes it out of what is loose. */
static int find_loose(const struct model *model, struct field **fields, struct pieces *loose)
{
    TRY(pieces_keep_largest(fields[BODY], model->options.problem.grid.dim, NULL));
    TRY(submit_vector_combine(fields[LOOSE], 1, fields[LOOSE], -1, fields[BODY], NULL));
    return pieces_count(fields[LOOSE], model->options.problem.grid.dim, PHASE_SOLID, loose);
}

static int grow_loose(struct model *model, struct field *design, struct field **fields)
{
    const double stride = model->options.feature.voxels;
    const int *n = model->options.problem.grid.n;
    struct pieces loose;
    TRY(model_filter(model, fields[GROWN], design));
    TRY(submit_dilation(fields[BODY], fields[GROWN], 0.5, ONE_VOXEL));
    TRY(submit_zero(fields[LOOSE]));
    TRY(constraints_pin(model->constraints, fields[LOOSE]));
    TRY(find_loose(model, fields, &loose));
    for (int step = 0; loose.count > 0 && step < fmax(fmax(n[0], n[1]), n[2]) / stride / 2; step++) {
        TRY(submit_dilation(fields[GROWN], fields[LOOSE], 0.5, (struct ball){{stride, stride, stride}}));
        TRY(constraints_pin(model->constraints, fields[GROWN]));
        TRY(submit_copy(fields[LOOSE], fields[GROWN]));
        TRY(submit_add(design, design, fields[GROWN]));
        TRY(submit_add(fields[BODY], fields[BODY], fields[GROWN]));
        TRY(find_loose(model, fields, &loose));
    }
    TRY(submit_stretch(design, 0, 0, 1));
    return constraints_enforce(model->constraints, design);
}

static int with_fields(struct model *model, struct field *design,
                       int (*change)(struct model *model, struct field *design, struct field **fields))
{
    struct field *fields[FIELDS] = {NULL};
    int status = STARCELL_OK;
    for (int i = 0; i < FIELDS && status == STARCELL_OK; i++)
        status = model_field(model, &fields[i]);
    if (status == STARCELL_OK)
        status = change(model, design, fields);
    for (int i = 0; i < FIELDS; i++)
        field_destroy(fields[i]);
    return status;
}

int thicken(struct model *model, struct field *design)
{
    return with_fields(model, design, add_balls);
}

int connect_fixed_solid(struct model *model, struct field *design)
{
    return with_fields(model, design, grow_loose);
}
