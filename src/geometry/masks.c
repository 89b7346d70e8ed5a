#include "geometry/masks.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/geometry/threshold.h"
#include "codelets/vector/add.h"
#include "codelets/vector/vector.h"
#include "geometry/density.h"
#include "geometry/pieces.h"
#include "runtime/task/copy.h"

#include <stdio.h>

static int found(struct mask_check *check, enum mask_conflict conflict)
{
    check->conflict = conflict;
    return fail(STARCELL_ERR_ARGUMENT, "the masks contradict the constraints");
}

struct requirement {
    const struct grid *grid;
    bool (*holds)(double value);
};

/* The visit hands all ranks the place, as its message. */
static int check_slab(void *values, int first, int count, void *closure)
{
    const struct requirement *requirement = closure;
    const size_t plane = grid_plane_points(requirement->grid), nz = (size_t)requirement->grid->n[2];
    for (size_t i = 0; i < (size_t)count * plane; i++) {
        if (requirement->holds(((const double *)values)[i]))
            continue;
        const size_t x = (size_t)first + i / plane, y = i % plane / nz;
        return requirement->grid->dim == 2 ? fail(STARCELL_ERR_ARGUMENT, "[%zu, %zu]", x, y)
                                           : fail(STARCELL_ERR_ARGUMENT, "[%zu, %zu, %zu]", x, y, i % nz);
    }
    return STARCELL_OK;
}

static int require(struct mask_check *check, const struct field *field, bool (*holds)(double value),
                   enum mask_conflict otherwise)
{
    const int status = field_visit(field, ACCESS_READ, check_slab, &(struct requirement){&check->grid, holds});
    if (status != STARCELL_ERR_ARGUMENT)
        return status;
    (void)snprintf(check->place, sizeof check->place, "%s", error_message());
    return found(check, otherwise);
}

static bool is_binary(double value)
{
    return value == 0 || value == 1;
}

static bool is_not_positive(double value)
{
    return value <= 0;
}

int mask_check_values(struct mask_check *check, struct field *mask)
{
    TRY(require(check, mask, is_binary, CONFLICT_NOT_BINARY));
    struct constraints *constraints = NULL;
    TRY(constraints_create(&constraints, field_context(mask), &check->constraints, &check->grid, NULL));
    const int status = constraints_symmetrize_voxels(constraints, mask);
    constraints_destroy(constraints);
    TRY(status);
    return require(check, mask, is_binary, CONFLICT_ASYMMETRIC);
}

static int check_apart(struct mask_check *check, const struct field *solid, const struct field *empty,
                       struct field *spare)
{
    TRY(submit_add(spare, solid, empty));
    TRY(require(check, spare, is_binary, CONFLICT_OVERLAP));
    if (!check->constraints.open_pores)
        return STARCELL_OK;
    TRY(submit_copy(spare, solid));
    TRY(pieces_fill_cavities(spare, check->grid.dim, NULL));
    TRY(submit_add(spare, spare, empty));
    return require(check, spare, is_binary, CONFLICT_ENCLOSED_VOID);
}

/* What the checks of the fullest and the emptiest design work with. */
struct extremes {
    struct mask_check *check;
    struct constraints *constraints;
    const struct field *masks;
    struct field *design, *cell;
};

/* Writes the design in which all that is free has this value, and finds its mean. */
static int fill_free(const struct extremes *at, double value, double *mean)
{
    struct density_spread spread;
    TRY(submit_zero(at->design));
    TRY(submit_stretch(at->design, 0, value, 1));
    TRY(constraints_pin(at->constraints, at->design));
    TRY(density_spread(at->design, &spread));
    *mean = spread.mean;
    return STARCELL_OK;
}

/* The 0/1 cell must hold all fixed solid. Overwrites it. */
static int require_fixed_solid(const struct extremes *at, enum mask_conflict otherwise)
{
    TRY(submit_vector_combine(at->cell, -1, at->cell, 1, at->masks, NULL));
    return require(at->check, at->cell, is_not_positive, otherwise);
}

static int check_one_piece(const struct extremes *at)
{
    struct mask_check *check = at->check;
    struct pieces pieces;
    TRY(submit_copy(at->cell, at->design));
    TRY(pieces_keep_largest(at->cell, check->grid.dim, &pieces));
    for (check->axis = 0; check->axis < check->grid.dim; check->axis++)
        if (!pieces.percolates[check->axis])
            return found(check, CONFLICT_CUT_AXIS);
    return require_fixed_solid(at, CONFLICT_CUT_OFF_SOLID);
}

static int check_extremes(const struct extremes *at)
{
    struct mask_check *check = at->check;
    const struct constraint_options *options = &check->constraints;
    const double rounding = 1e-12;
    double least = 0, most = 1;
    TRY(fill_free(at, 1, &most));
    if (check->one_piece)
        TRY(check_one_piece(at));
    TRY(fill_free(at, 0, &least));
    TRY(submit_threshold(at->cell, at->design, check->grid.dim, options->space, options->element));
    TRY(require_fixed_solid(at, CONFLICT_LOST_SOLID));
    const bool too_full = options->volume_fraction.high < least - rounding;
    check->fraction = too_full ? least : most;
    if (too_full || options->volume_fraction.low > most + rounding)
        return found(check, too_full ? CONFLICT_TOO_MUCH_SOLID : CONFLICT_TOO_MUCH_VOID);
    return STARCELL_OK;
}

static int combine(struct extremes *at, struct field *solid, const struct field *empty)
{
    struct mask_check *check = at->check;
    TRY(check_apart(check, solid, empty, at->cell));
    TRY(submit_vector_combine(solid, 1, solid, -1, empty, NULL));
    TRY(constraints_create(&at->constraints, field_context(solid), &check->constraints, &check->grid, solid));
    return check_extremes(at);
}

int masks_combine(struct mask_check *check, struct field *solid, struct field *empty)
{
    struct extremes at = {.check = check, .masks = solid, .design = empty};
    TRY(field_create_like(&at.cell, solid, 1, PRECISION_DOUBLE));
    const int status = combine(&at, solid, empty);
    constraints_destroy(at.constraints);
    field_destroy(at.cell);
    return status;
}
