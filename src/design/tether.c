#include "design/tether.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/geometry/morphology.h"
#include "codelets/vector/add.h"
#include "codelets/vector/vector.h"
#include "geometry/pieces.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>

enum { BODY, LOOSE, GROWN, FIELDS };

/* Leaves only the largest piece in the body, and takes it out of what is loose. */
static int find_loose(const struct model *model, struct field **fields, struct pieces *loose)
{
    TRY(pieces_keep_largest(fields[BODY], model->grid.dim, NULL));
    TRY(submit_vector_combine(fields[LOOSE], 1, fields[LOOSE], -1, fields[BODY], NULL));
    return pieces_count(fields[LOOSE], model->grid.dim, PHASE_SOLID, loose);
}

static int grow_loose(const struct model *model, struct field *design, struct field **fields)
{
    static const struct ball ONE_VOXEL = {{0.5, 0.5, 0.5}};
    const double stride = model->feature.voxels;
    const int *n = model->grid.n;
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

int tether(const struct model *model, struct field *design)
{
    struct field *fields[FIELDS] = {NULL};
    int status = STARCELL_OK;
    for (int i = 0; i < FIELDS && status == STARCELL_OK; i++)
        status = model_field(model, &fields[i]);
    if (status == STARCELL_OK)
        status = grow_loose(model, design, fields);
    for (int i = 0; i < FIELDS; i++)
        field_destroy(fields[i]);
    return status;
}
