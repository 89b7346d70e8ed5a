/* Set-up, symmetry and pins. */
#include "geometry/constraints_state.h"

#include "base/error.h"
#include "codelets/geometry/balance.h"
#include "codelets/geometry/images.h"
#include "codelets/geometry/pins.h"
#include "design/start.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"

#include <math.h>
#include <stdlib.h>

/* A coarse voxel is pinned if a mask has more than this share in it, so that thin regions survive. */
static const double COARSE_MASK_SHARE = 0.3;
/* A start that keeps this much of its deviation was symmetric already. */
static const double KEPT_CONTRAST = 0.9;

static bool has_masks(const struct settings *settings)
{
    return settings->constraints.solid_mask[0] || settings->constraints.void_mask[0];
}

static bool needs_spare(const struct settings *settings)
{
    return settings->constraints.symmetry != SYMMETRY_NONE || !isnan(settings->constraints.volume_fraction) ||
           settings->constraints.open_pores;
}

int constraints_host_fields(const struct settings *settings)
{
    const enum symmetry symmetry = settings->constraints.symmetry;
    const int in_messages = ranks_count(ranks_world()) == 1 || symmetry == SYMMETRY_NONE ? 0
                            : symmetry == SYMMETRY_CUBIC                                 ? 5
                                                                                         : 2;
    const int for_pins = settings->constraints.open_pores ? 2 : has_masks(settings);
    return has_masks(settings) + for_pins + needs_spare(settings) + in_messages;
}

static int symmetrize(struct constraints *constraints, struct field *field, enum design_space space)
{
    if (constraints->symmetry == SYMMETRY_NONE)
        return STARCELL_OK;
    /* From a copy, so that only that keeps planes of other ranks. */
    TRY(submit_copy(constraints->spare, field));
    TRY(submit_mirror_mean(field, constraints->spare, space, constraints->symmetry == SYMMETRY_CUBIC));
    if (constraints->symmetry != SYMMETRY_CUBIC)
        return STARCELL_OK;
    TRY(submit_transpose(constraints->spare, field, constraints->band));
    return submit_exchange_mean(field, constraints->spare);
}

int constraints_symmetrize(struct constraints *constraints, struct field *field)
{
    return constraints ? symmetrize(constraints, field, constraints->space) : STARCELL_OK;
}

int constraints_symmetrize_voxels(struct constraints *constraints, struct field *voxels)
{
    return constraints ? symmetrize(constraints, voxels, DESIGN_ELEMENT) : STARCELL_OK;
}

int constraints_add_pins(struct constraints *constraints, struct field *marks, double level, double *added)
{
    const struct pinning pinning = {constraints->space, level, .first = !constraints->pins};
    if (pinning.first)
        TRY(field_create_host(&constraints->pins, constraints->context, &constraints->grid));
    TRY(symmetrize(constraints, marks, DESIGN_ELEMENT));
    TRY(submit_add_pins(&constraints->count, constraints->pins, marks, pinning));
    return reduction_read(&constraints->count, added);
}

static int pin_masks(struct constraints *constraints, const struct settings *settings, const struct field *masks)
{
    struct grid finest;
    struct field *marks = NULL;
    double added;
    TRY(settings_grid(settings, &finest));
    TRY(field_create_host(&marks, constraints->context, &constraints->grid));
    int status = submit_resample(marks, &constraints->grid, DESIGN_ELEMENT, masks, &finest, DESIGN_ELEMENT);
    if (status == STARCELL_OK)
        status = constraints_add_pins(constraints, marks, COARSE_MASK_SHARE, &added);
    field_destroy(marks);
    return status;
}

static int create_parts(struct constraints *constraints, const struct settings *settings, const struct field *masks)
{
    const struct grid *grid = &constraints->grid;
    if (needs_spare(settings))
        TRY(field_create_host(&constraints->spare, constraints->context, grid));
    if (constraints->symmetry == SYMMETRY_CUBIC &&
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
    return status == STARCELL_OK && masks ? pin_masks(constraints, settings, masks) : status;
}

int constraints_create(struct constraints **constraints, struct context *context, const struct settings *settings,
                       const struct grid *grid, const struct field *masks)
{
    *constraints = NULL;
    if (!masks && !needs_spare(settings))
        return STARCELL_OK;
    struct constraints *made = malloc(sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the constraints");
    *made = (struct constraints){.context = context,
                                 .grid = *grid,
                                 .space = settings->discretization.density,
                                 .element = settings->discretization.element,
                                 .symmetry = settings->constraints.symmetry,
                                 .volume_fraction = settings->constraints.volume_fraction,
                                 .stored_as_single = settings->compute.precision == PRECISION_SINGLE,
                                 .open_pores = settings->constraints.open_pores && grid->dim == 3};
    const int status = create_parts(made, settings, masks);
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
    field_destroy(constraints->pins);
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

int constraints_enforce(struct constraints *constraints, struct field *design)
{
    TRY(constraints_symmetrize(constraints, design));
    TRY(constraints_pin(constraints, design));
    return constraints_restore_stored_volume(constraints, design);
}

int constraints_enforce_on_start(struct constraints *constraints, struct field *design)
{
    if (constraints && constraints->symmetry != SYMMETRY_NONE) {
        struct design_spread before, after;
        TRY(design_spread(design, &before));
        TRY(constraints_symmetrize(constraints, design));
        TRY(design_spread(design, &after));
        if (after.deviation < KEPT_CONTRAST * before.deviation)
            TRY(design_set_spread(design, before));
    }
    TRY(constraints_pin(constraints, design));
    return constraints_restore_stored_volume(constraints, design);
}
