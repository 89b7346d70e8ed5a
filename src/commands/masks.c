#include "commands/masks.h"

#include "base/path.h"
#include "codelets/design/density.h"
#include "codelets/geometry/threshold.h"
#include "codelets/vector/add.h"
#include "commands/checks.h"
#include "commands/field_files.h"
#include "design/start.h"
#include "geometry/constraints.h"
#include "geometry/pieces.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"
#include "settings/contradictions.h"

#include <math.h>
#include <stdio.h>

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

static int plan_mask(const struct job *job, const char *path)
{
    struct design_file *file = NULL;
    TRY(design_open(&file, path, VALUES_FINITE));
    const struct grid stored = *design_grid(file);
    design_close(file);
    if (stored.dim != job->grid.dim || !same_points(&stored, &job->grid))
        return fail(STARCELL_ERR_ARGUMENT, "%s has %s voxels, but grid.nb_grid_pts is %s; make them equal", path,
                    grid_name(&stored).text, grid_name(&job->grid).text);
    return STARCELL_OK;
}

int masks_plan(const struct job *job)
{
    for (int mask = 0; mask < MASKS; mask++) {
        const char *path = mask_path(job, mask);
        if (!path[0])
            continue;
        TRY(blame(mask, plan_mask(job, path)));
        if (path_same_file(path, job->settings.output.restart_control))
            return fail(STARCELL_ERR_ARGUMENT, "output.restart_control and %s are both %s; give them different names",
                        mask_keys[mask], path);
    }
    return STARCELL_OK;
}

/* Looks for the first voxel whose value is not allowed. */
struct hunt {
    const struct grid *grid;
    bool (*allows)(double value);
    bool found;
    char place[64];
};

static int hunt_in_slab(void *values, int first, int count, void *closure)
{
    const struct hunt *hunt = closure;
    const size_t plane = grid_plane_points(hunt->grid), nz = (size_t)hunt->grid->n[2];
    for (size_t i = 0; i < (size_t)count * plane; i++) {
        if (hunt->allows(((const double *)values)[i]))
            continue;
        const size_t x = (size_t)first + i / plane, y = i % plane / nz;
        return hunt->grid->dim == 2 ? fail(STARCELL_ERR_ARGUMENT, "[%zu, %zu]", x, y)
                                    : fail(STARCELL_ERR_ARGUMENT, "[%zu, %zu, %zu]", x, y, i % nz);
    }
    return STARCELL_OK;
}

/* The visit hands all ranks the place, as its message. */
static int run_hunt(struct hunt *hunt, const struct job *job, const struct field *field, bool (*allows)(double value))
{
    *hunt = (struct hunt){.grid = &job->grid, .allows = allows};
    const int status = field_visit(field, ACCESS_READ, hunt_in_slab, hunt);
    if (status != STARCELL_ERR_ARGUMENT)
        return status;
    hunt->found = true;
    (void)snprintf(hunt->place, sizeof hunt->place, "%s", error_message());
    return STARCELL_OK;
}

static bool is_zero_or_one(double value)
{
    return value == 0 || value == 1;
}

static int negate_slab(void *values, int first, int count, void *grid)
{
    (void)first;
    for (size_t i = 0; i < (size_t)count * grid_plane_points(grid); i++)
        ((double *)values)[i] *= -1;
    return STARCELL_OK;
}

static int negate(struct job *job, struct field *field)
{
    return field_visit(field, ACCESS_UPDATE, negate_slab, &job->grid);
}

static int read_mask(const struct job *job, struct field *values, int mask)
{
    if (!mask_path(job, mask)[0])
        return submit_zero(values);
    struct design_file *file = NULL;
    int status = ranks_agree(job->ranks, design_open(&file, mask_path(job, mask), VALUES_FINITE));
    if (status == STARCELL_OK)
        status = field_load(values, file);
    design_close(file);
    return blame(mask, status);
}

/* The job's symmetry, on voxels. */
static int symmetrize_voxels(const struct job *job, struct field *voxels)
{
    struct constraints *constraints = NULL;
    TRY(constraints_create(&constraints, job->context, &job->settings, &job->grid, NULL));
    const int status = constraints_symmetrize_voxels(constraints, voxels);
    constraints_destroy(constraints);
    return status;
}

static int load_mask(const struct job *job, struct field *values, int mask)
{
    const enum symmetry symmetry = job->settings.constraints.symmetry;
    struct hunt hunt;
    TRY(read_mask(job, values, mask));
    TRY(run_hunt(&hunt, job, values, is_zero_or_one));
    if (hunt.found)
        return fail(STARCELL_ERR_FORMAT, "%s: %s holds neither 0 nor 1 at %s; save the mask as booleans",
                    mask_keys[mask], mask_path(job, mask), hunt.place);
    TRY(symmetrize_voxels(job, values));
    TRY(run_hunt(&hunt, job, values, is_zero_or_one));
    if (hunt.found)
        return fail(STARCELL_ERR_ARGUMENT,
                    "constraints.symmetry is \"%s\", but the mask %s (%s) differs at %s from an image of that voxel; "
                    "change the mask or the symmetry",
                    symmetry_name(symmetry), mask_keys[mask], mask_path(job, mask), hunt.place);
    return STARCELL_OK;
}

/* For a voxel that is 1 in both. Overwrites `solid`. */
static int hunt_in_void(struct hunt *hunt, struct job *job, struct field *solid, const struct field *empty)
{
    TRY(submit_add(solid, solid, empty));
    return run_hunt(hunt, job, solid, is_zero_or_one);
}

/* The job's masks hold the solid one. */
static int check_void_mask(struct job *job, const struct field *empty, struct field *spare)
{
    struct hunt hunt;
    TRY(submit_copy(spare, job->masks));
    TRY(hunt_in_void(&hunt, job, spare, empty));
    if (hunt.found)
        return fail(STARCELL_ERR_ARGUMENT,
                    "the masks constraints.solid (%s) and constraints.void (%s) overlap, first at %s; take that region "
                    "out of one",
                    mask_path(job, SOLID), mask_path(job, VOID), hunt.place);
    if (!job->settings.constraints.open_pores || job->grid.dim != 3)
        return STARCELL_OK;
    TRY(submit_copy(spare, job->masks));
    TRY(pieces_fill_cavities(spare, 3, NULL));
    TRY(hunt_in_void(&hunt, job, spare, empty));
    if (hunt.found)
        return fail(STARCELL_ERR_ARGUMENT,
                    "constraints.open_pores is set, but constraints.solid encloses the constraints.void at %s; leave a "
                    "hole in the solid",
                    hunt.place);
    return STARCELL_OK;
}

/* The design in which all that is free has this value, and its mean. */
static int fill_free(struct job *job, struct constraints *constraints, double value, double *mean)
{
    struct design_spread spread;
    TRY(submit_zero(job->design));
    TRY(submit_stretch(job->design, 0, value, 1));
    TRY(constraints_pin(constraints, job->design));
    TRY(design_spread(job->design, &spread));
    *mean = spread.mean;
    return STARCELL_OK;
}

static int check_volume(const struct job *job, double least, double most)
{
    const double rounding = 1e-12, fraction = job->settings.constraints.volume_fraction;
    const bool too_low = fraction < least - rounding;
    if (!too_low && !(fraction > most + rounding))
        return STARCELL_OK;
    return fail(STARCELL_ERR_ARGUMENT, "constraints.volume_fraction is %g, but the mask %s (%s) %s %.4g of the cell%s",
                fraction, mask_keys[too_low ? SOLID : VOID], mask_path(job, too_low ? SOLID : VOID),
                too_low ? "alone fills" : "leaves only", too_low ? least : most,
                job->settings.discretization.density == DESIGN_NODAL ? ", with the nodes on its surface" : "");
}

static bool is_not_positive(double value)
{
    return value <= 0;
}

/* For a voxel of fixed solid that the 0/1 `cell` lacks. Overwrites `cell`. */
static int hunt_lost_solid(struct hunt *hunt, struct job *job, struct field *cell)
{
    TRY(negate(job, cell));
    TRY(submit_add(cell, cell, job->masks));
    return run_hunt(hunt, job, cell, is_not_positive);
}

/* The job's design is as empty as the masks allow. */
static int check_solid_survives(struct job *job, struct field *spare)
{
    struct hunt hunt;
    TRY(submit_threshold(spare, job->design, job->grid.dim, job->settings.discretization.density,
                         job->settings.discretization.element));
    TRY(hunt_lost_solid(&hunt, job, spare));
    if (hunt.found)
        return fail(STARCELL_ERR_ARGUMENT,
                    "constraints.solid shares all corners of its voxel %s with constraints.void, which a nodal design "
                    "cannot tell apart; set discretization.density to \"element\"",
                    hunt.place);
    return STARCELL_OK;
}

/* The job's design is as full as the masks allow. */
static int check_one_piece(struct job *job, struct field *spare)
{
    struct pieces pieces;
    struct hunt hunt;
    TRY(submit_copy(spare, job->design));
    TRY(pieces_keep_largest(spare, job->grid.dim, &pieces));
    for (int axis = 0; axis < job->grid.dim; axis++)
        if (!pieces.percolates[axis])
            return fail(
                STARCELL_ERR_ARGUMENT,
                "constraints.minimum_feature asks for a cell that percolates, but the mask constraints.void (%s) "
                "cuts every path along %c; leave a gap in it",
                mask_path(job, VOID), "xyz"[axis]);
    TRY(hunt_lost_solid(&hunt, job, spare));
    if (hunt.found)
        return fail(STARCELL_ERR_ARGUMENT,
                    "constraints.minimum_feature asks for a cell in one piece, but the mask constraints.void (%s) cuts "
                    "off the constraints.solid at %s; leave a gap in it",
                    mask_path(job, VOID), hunt.place);
    return STARCELL_OK;
}

static int check_pinned_designs(struct job *job, struct field *spare)
{
    struct constraints *constraints = NULL;
    double least = 0, most = 1;
    TRY(constraints_create(&constraints, job->context, &job->settings, &job->grid, job->masks));
    int status = fill_free(job, constraints, 1, &most);
    if (status == STARCELL_OK && !isnan(job->settings.constraints.minimum_feature))
        status = check_one_piece(job, spare);
    if (status == STARCELL_OK)
        status = fill_free(job, constraints, 0, &least);
    constraints_destroy(constraints);
    TRY(status);
    TRY(check_solid_survives(job, spare));
    return check_volume(job, least, most);
}

static int load_both(struct job *job, struct field *spare)
{
    struct field *empty = job->design;
    TRY(load_mask(job, job->masks, SOLID));
    TRY(load_mask(job, empty, VOID));
    TRY(check_void_mask(job, empty, spare));
    TRY(negate(job, empty));
    TRY(submit_add(job->masks, job->masks, empty));
    return check_pinned_designs(job, spare);
}

int masks_load(struct job *job)
{
    if (!mask_path(job, SOLID)[0] && !mask_path(job, VOID)[0])
        return STARCELL_OK;
    struct field *spare = NULL;
    TRY(field_create_host(&job->masks, job->context, &job->grid));
    TRY(field_create_host(&spare, job->context, &job->grid));
    const int status = load_both(job, spare);
    field_destroy(spare);
    return status;
}
