#include "commands/masks.h"

#include "base/path.h"
#include "commands/checks.h"
#include "commands/field_files.h"
#include "geometry/masks.h"
#include "runtime/task/copy.h"
#include "settings/contradictions.h"

#include <math.h>

enum { SOLID, VOID, MASKS };
static const char *const mask_keys[MASKS] = {"constraints.solid", "constraints.void"};

/* Empty if there is no such mask. */
static const char *mask_path(const struct job *job, int mask)
{
    return mask == SOLID ? job->settings.constraints.solid_mask : job->settings.constraints.void_mask;
}

static int blame(int mask, int status)
{
    return status == STARCELL_OK ? status : fail(status, "%s: %s", mask_keys[mask], error_message());
}

static int open_mask(const struct job *job, struct design_file **file, const char *path)
{
    TRY(design_open(file, path, VALUES_MASK));
    const struct grid stored = *design_grid(*file);
    if (stored.dim != job->grid.dim || !same_points(&stored, &job->grid))
        return fail(STARCELL_ERR_ARGUMENT, "%s has %s voxels, but grid.nb_grid_pts is %s; make them equal", path,
                    grid_name(&stored).text, grid_name(&job->grid).text);
    return STARCELL_OK;
}

int masks_open(struct job *job)
{
    for (int mask = 0; mask < MASKS; mask++) {
        const char *path = mask_path(job, mask);
        if (!path[0])
            continue;
        TRY(blame(mask, open_mask(job, &job->mask_sources[mask], path)));
        if (path_same_file(path, job->settings.output.restart_control))
            return fail(STARCELL_ERR_ARGUMENT, "output.restart_control and %s are both %s; give them different names",
                        mask_keys[mask], path);
    }
    return STARCELL_OK;
}

static int read_mask(struct job *job, struct field *values, int mask)
{
    if (!job->mask_sources[mask])
        return submit_zero(values);
    const int status = field_load(values, job->mask_sources[mask]);
    design_close(job->mask_sources[mask]);
    job->mask_sources[mask] = NULL;
    return blame(mask, status);
}

/* `mask` is the one that was checked alone, if that found the conflict. */
static int explain(const struct job *job, const struct mask_check *check, int mask, int status)
{
    const char *solid = mask_path(job, SOLID), *empty = mask_path(job, VOID);
    const bool too_full = check->conflict == CONFLICT_TOO_MUCH_SOLID;
    switch (check->conflict) {
    case CONFLICT_NONE:
        break;
    case CONFLICT_NOT_BINARY:
        return fail(STARCELL_ERR_FORMAT, "%s: %s holds neither 0 nor 1 at %s; save the mask as booleans",
                    mask_keys[mask], mask_path(job, mask), check->place);
    case CONFLICT_ASYMMETRIC:
        return fail(status,
                    "constraints.symmetry is \"%s\", but the mask %s (%s) differs at %s from an image of that voxel; "
                    "change the mask or the symmetry",
                    symmetry_name(check->constraints.symmetry), mask_keys[mask], mask_path(job, mask), check->place);
    case CONFLICT_OVERLAP:
        return fail(status,
                    "the masks constraints.solid (%s) and constraints.void (%s) overlap, first at %s; take that region "
                    "out of one",
                    solid, empty, check->place);
    case CONFLICT_ENCLOSED_VOID:
        return fail(status,
                    "constraints.open_pores is set, but constraints.solid encloses the constraints.void at %s; leave a "
                    "hole in the solid",
                    check->place);
    case CONFLICT_LOST_SOLID:
        return fail(status,
                    "constraints.solid shares all corners of its voxel %s with constraints.void, which a nodal design "
                    "cannot tell apart; set discretization.density to \"element\"",
                    check->place);
    case CONFLICT_CUT_AXIS:
        return fail(status,
                    "constraints.minimum_feature asks for a cell that percolates, but the mask constraints.void (%s) "
                    "cuts every path along %c; leave a gap in it",
                    empty, "xyz"[check->axis]);
    case CONFLICT_CUT_OFF_SOLID:
        return fail(status,
                    "constraints.minimum_feature asks for a cell in one piece, but the mask constraints.void (%s) cuts "
                    "off the constraints.solid at %s; leave a gap in it",
                    empty, check->place);
    case CONFLICT_TOO_MUCH_SOLID:
    case CONFLICT_TOO_MUCH_VOID:
        return fail(status, "constraints.volume_fraction is %s%g, but the mask %s (%s) %s %.4g of the cell%s",
                    interval_is_point(check->constraints.volume_fraction) ? ""
                    : too_full                                            ? "at most "
                                                                          : "at least ",
                    interval_clamp(check->constraints.volume_fraction, check->fraction),
                    mask_keys[too_full ? SOLID : VOID], too_full ? solid : empty,
                    too_full ? "alone fills" : "leaves only", check->fraction,
                    job->plan.space == DESIGN_NODAL ? ", with the nodes on its surface" : "");
    }
    return status;
}

int masks_load(struct job *job)
{
    if (!job->plan.run.has_masks)
        return STARCELL_OK;
    struct mask_check check = {
        .grid = job->grid, .constraints = job->plan.constraints, .one_piece = !isnan(job->plan.feature.minimum_gap)};
    TRY(field_create_host(&job->masks, job->context, &job->grid));
    struct field *values[MASKS] = {[SOLID] = job->masks, [VOID] = job->design};
    for (int mask = 0; mask < MASKS; mask++) {
        TRY(read_mask(job, values[mask], mask));
        TRY(explain(job, &check, mask, mask_check_values(&check, values[mask])));
    }
    return explain(job, &check, SOLID, masks_combine(&check, values[SOLID], values[VOID]));
}
