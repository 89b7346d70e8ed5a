#include "design/weld.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/vector/add.h"

#include <math.h>

static const double LEAST_DEFICIT = 0.3;
/* Of the filter's half base. */
static const double BEAD_RADIUS = 0.5;

static int add_beads(const struct model *model, struct field *design, struct field *beads, struct field *deficit,
                     const struct reduction *sum)
{
    const struct thinness thinness = model->feature.thinness;
    struct ball bead;
    for (int axis = 0; axis < 3; axis++)
        bead.radius[axis] = fmax(0.5, BEAD_RADIUS * thinness.radius[axis]);
    TRY(model_filter(model, beads, design));
    TRY(submit_thinness(deficit, beads, thinness, sum));
    TRY(submit_dilation(beads, deficit, LEAST_DEFICIT, bead));
    TRY(submit_add(design, design, beads));
    TRY(submit_stretch(design, 0, 0, 1));
    return constraints_enforce(model->constraints, design);
}

int weld(const struct model *model, struct field *design)
{
    struct field *beads = NULL, *deficit = NULL;
    struct reduction sum = {0};
    int status = model_field(model, &beads);
    if (status == STARCELL_OK)
        status = model_field(model, &deficit);
    if (status == STARCELL_OK)
        status = reduction_create(&sum, design, 1, 0);
    if (status == STARCELL_OK)
        status = add_beads(model, design, beads, deficit, &sum);
    reduction_destroy(&sum);
    field_destroy(deficit);
    field_destroy(beads);
    return status;
}
