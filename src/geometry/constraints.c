/* Set-up, symmetry and pins. */
#include "geometry/constraints_state.h"

#include "base/error.h"
#include "codelets/geometry/balance.h"
#include "codelets/geometry/images.h"
#include "codelets/geometry/pins.h"
#include "geometry/density.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"

#include <math.h>
#include <stdlib.h>

/* A coarse voxel is pinned if a mask has more than this share in it, so that thin regions survive. */
static const double COARSE_MASK_SHARE = 0.3;

bool constraints_bind(const struct constraint_options *options)
{
    return options->symmetry != SYMMETRY_NONE || !interval_is_free(options->volume_fraction) || options->open_pores;
}

static int symmetrize(struct constraints *constraints, struct field *field, enum design_space space)
{
    if (constraints->options.symmetry == SYMMETRY_NONE)
        return STARCELL_OK;
    /* From a copy, so that only that keeps planes of other ranks. */
    TRY(submit_copy(constraints->spare, field));
    TRY(submit_mirror_mean(field, constraints->spare, space, constraints->options.symmetry == SYMMETRY_CUBIC));
    if (constraints->options.symmetry != SYMMETRY_CUBIC)
        return STARCELL_OK;
    TRY(submit_transpose(constraints->spare, field, constraints->band));
    return submit_exchange_mean(field, constraints->spare);
}

int constraints_symmetrize(struct constraints *constraints, struct field *field)
{
    return constraints ? symmetrize(constraints, field, constraints->options.space) : STARCELL_OK;
}

int constraints_symmetrize_voxels(struct constraints *constraints, struct field *voxels)
{
    return constraints ? symmetrize(constraints, voxels, DESIGN_ELEMENT) : STARCELL_OK;
}

int constraints_add_pins(struct constraints *constraints, struct field *marks, double level, double *added)
{
    const struct pinning pinning = {constraints->options.space, level, .first = !constraints->pins};
    constraints->pins = constraints->pin_store;
    TRY(symmetrize(constraints, marks, DESIGN_ELEMENT));
    TRY(submit_add_pins(&constraints->count, constraints->pins, marks, pinning));
    return reduction_read(&constraints->count, added);
}

static int pin_masks(struct constraints *constraints, const struct field *masks)
{
    struct field *marks = NULL;
    double added;
    TRY(field_create_host(&marks, constraints->context, &constraints->grid));
    int status = submit_resample(marks, masks, constraints->grid.dim, DESIGN_ELEMENT);
    if (status == STARCELL_OK)
        status = constraints_add_pins(constraints, marks, COARSE_MASK_SHARE, &added);
    field_destroy(marks);
    return status;
}

static int create_parts(struct constraints *constraints, const struct field *masks)
{
    const struct grid *grid = &constraints->grid;
    if (masks || constraints->options.open_pores)
        TRY(field_create_host(&constraints->pin_store, constraints->context, grid));
    if (constraints_bind(&constraints->options))
        TRY(field_create_host(&constraints->spare, constraints->context, grid));
    if (constraints->options.symmetry == SYMMETRY_CUBIC &&
        tiling_busy_ranks(context_ranks(constraints->context), grid->n[0]) > 1)
        TRY(field_create(&constraints->band, constraints->context, field_tiling(constraints->spare),
                         transpose_band_shape(constraints->context, field_shape(constraints->spare)), ON_HOST));
    /* The reductions take only their model's tiling. */
    struct field *model = NULL;
    TRY(field_create_tiled(&model, constraints->context, field_host_tiling(constraints->context, grid),
                           (struct shape){grid->n[0], 1, 1, 1, PRECISION_DOUBLE}, ON_HOST));
    int status = reduction_create(&constraints->sums, model, BALANCE_SUMS, 0);
    if (status == STARCELL_OK)
        status = reduction_create(&constraints->count, model, 1, 0);
    field_destroy(model);
    return status == STARCELL_OK && masks ? pin_masks(constraints, masks) : status;
}

int constraints_create(struct constraints **constraints, struct context *context,
                       const struct constraint_options *options, const struct grid *grid, const struct field *masks)
{
    *constraints = NULL;
    if (!masks && !constraints_bind(options))
        return STARCELL_OK;
    struct constraints *made = malloc(sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the constraints");
    *made = (struct constraints){
        .context = context, .grid = *grid, .options = *options, .volume_in_force = options->volume_fraction};
    const int status = create_parts(made, masks);
    if (status == STARCELL_OK)
        *constraints = made;
    else
        constraints_destroy(made);
    return status;
}

void constraints_destroy(struct constraints *constraints)
{
    if (!constraints)
        return;
    field_destroy(constraints->pin_store);
    field_destroy(constraints->spare);
    field_destroy(constraints->band);
    reduction_destroy(&constraints->sums);
    reduction_destroy(&constraints->count);
    free(constraints);
}

int constraints_pin(const struct constraints *constraints, struct field *design)
{
    return constraints && constraints->pins ? submit_apply_pins(design, constraints->pins, 1) : STARCELL_OK;
}

int constraints_confine(struct constraints *constraints, struct field *vector)
{
    TRY(constraints_symmetrize(constraints, vector));
    return constraints && constraints->pins ? submit_apply_pins(vector, constraints->pins, 0) : STARCELL_OK;
}
