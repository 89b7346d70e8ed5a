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
    const enum symmetry given = field_shape(field).reflects ? SYMMETRY_ORTHOTROPIC : SYMMETRY_NONE;
    if (constraints->options.symmetry == given)
        return STARCELL_OK;
    const struct constraint_fields *fields = fields_beside(constraints, field);
    /* From a copy, so that only that keeps planes of other ranks. */
    TRY(submit_copy(fields->spare, field));
    TRY(submit_mirror_mean(field, fields->spare, space, constraints->options.symmetry == SYMMETRY_CUBIC));
    if (constraints->options.symmetry != SYMMETRY_CUBIC)
        return STARCELL_OK;
    TRY(submit_transpose(fields->spare, field, fields->band));
    return submit_exchange_mean(field, fields->spare);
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
    const struct pinning pinning = {constraints->options.space, level, .first = !constraints->host.pins};
    constraints->host.pins = constraints->host.pin_store;
    TRY(symmetrize(constraints, marks, DESIGN_ELEMENT));
    TRY(submit_add_pins(&constraints->count, constraints->host.pins, marks, pinning));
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

static int create_field(struct field **field, const struct constraints *constraints, const struct field *model)
{
    return model ? field_create_like(field, model, 1, PRECISION_DOUBLE)
                 : field_create_host(field, constraints->context, &constraints->grid);
}

/* Without a model they are the host's. */
static int create_fields(struct constraint_fields *fields, const struct constraints *constraints, bool pins,
                         const struct field *model)
{
    struct context *context = constraints->context;
    if (pins)
        TRY(create_field(&fields->pin_store, constraints, model));
    if (!constraints_bind(&constraints->options))
        return STARCELL_OK;
    TRY(create_field(&fields->spare, constraints, model));
    const struct shape shape = field_shape(fields->spare);
    if (constraints->options.symmetry == SYMMETRY_CUBIC && tiling_busy_ranks(context_ranks(context), shape.planes) > 1)
        TRY(field_create(&fields->band, context, field_tiling(fields->spare), transpose_band_shape(context, shape),
                         field_residence(fields->spare)));
    return reduction_create(&fields->sums, fields->spare, BALANCE_SUMS, 0);
}

static void destroy_fields(struct constraint_fields *fields)
{
    field_destroy(fields->pin_store);
    field_destroy(fields->spare);
    field_destroy(fields->band);
    reduction_destroy(&fields->sums);
}

static int create_parts(struct constraints *constraints, const struct field *masks)
{
    TRY(create_fields(&constraints->host, constraints, masks || constraints->options.open_pores, NULL));
    if (constraints->host.pin_store)
        TRY(reduction_create(&constraints->count, constraints->host.pin_store, 1, 0));
    return masks ? pin_masks(constraints, masks) : STARCELL_OK;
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

int constraints_extend_to(struct constraints *constraints, const struct field *model)
{
    return constraints ? create_fields(&constraints->site, constraints, constraints->host.pin_store, model)
                       : STARCELL_OK;
}

int constraints_upload_pins(struct constraints *constraints, pin_upload *upload, void *closure)
{
    if (!constraints || !constraints->host.pins || !constraints->site.pin_store)
        return STARCELL_OK;
    constraints->site.pins = constraints->site.pin_store;
    return upload(constraints->site.pins, constraints->host.pins, closure);
}

void constraints_destroy(struct constraints *constraints)
{
    if (!constraints)
        return;
    destroy_fields(&constraints->host);
    destroy_fields(&constraints->site);
    reduction_destroy(&constraints->count);
    free(constraints);
}

static int apply_pins(const struct constraints *constraints, struct field *field, double factor)
{
    const struct field *pins = constraints ? fields_beside(constraints, field)->pins : NULL;
    return pins ? submit_apply_pins(field, pins, factor) : STARCELL_OK;
}

int constraints_pin(const struct constraints *constraints, struct field *design)
{
    return apply_pins(constraints, design, 1);
}

int constraints_confine(struct constraints *constraints, struct field *vector)
{
    TRY(constraints_symmetrize(constraints, vector));
    return apply_pins(constraints, vector, 0);
}
