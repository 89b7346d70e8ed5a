#include "io/volume/shape.h"

#include "base/error.h"
#include "geometry/sampling.h"
#include "geometry/shell_distance.h"
#include "geometry/shells.h"

#include <stdlib.h>
#include <string.h>

static const double USUAL_VOLUME_FRACTION = 0.3;

/* The number of axes that the settings ask for, or 0. */
static int asked_dimension(const struct settings *settings)
{
    if (settings_given(settings, "grid.nb_grid_pts"))
        return settings->grid.nb_grid_pts.count;
    if (settings->grid.domain_lengths.count > 0)
        return settings->grid.domain_lengths.count;
    return settings->material.plane == PLANE_STRESS ? 2 : 0;
}

/* Returns whether the settings have them. Those of another dimension are refused with the rest of the settings. */
static bool take_lengths(struct grid *cell, const struct settings *settings)
{
    const bool has_lengths = settings->grid.domain_lengths.count == cell->dim;
    if (has_lengths)
        memcpy(cell->length, settings->grid.domain_lengths.at, cell->dim * sizeof(double));
    return has_lengths;
}

static struct grid choose_voxels(struct grid cell, const struct settings *settings)
{
    if (!settings_given(settings, "grid.nb_grid_pts"))
        return sampling_of_voxels(cell);
    memcpy(cell.n, settings->grid.nb_grid_pts.at, cell.dim * sizeof(int));
    return cell;
}

int shape_open_stl(struct shape_file *shape, const struct input *input, const struct settings *settings)
{
    struct grid cell = {asked_dimension(settings) == 2 ? 2 : 3, {1, 1, 1}, {1, 1, 1}, false};
    const bool has_lengths = take_lengths(&cell, settings);
    TRY(stl_cell_read(&shape->stl, input, &cell, has_lengths));
    shape->voxels = choose_voxels(cell, settings);
    shape->level_set = sampling_of_surface(cell, shape->stl.thickness);
    return STARCELL_OK;
}

int shape_open_lattice(struct shape_file *shape, const char *name, const struct settings *settings)
{
    struct lattice *lattice = &shape->lattice;
    TRY(lattice_find(lattice, name));
    const int dim = lattice->grid.dim, asked = asked_dimension(settings);
    if (asked != 0 && asked != dim)
        return fail(STARCELL_ERR_ARGUMENT,
                    "lattice:%s has %d axes, but grid.nb_grid_pts, grid.domain_lengths or material.plane is for %d",
                    name, dim, asked);
    (void)take_lengths(&lattice->grid, settings);
    const struct interval allowed = settings->constraints.volume_fraction;
    const double fraction = interval_is_free(allowed) ? USUAL_VOLUME_FRACTION : interval_middle(allowed);
    if (!interval_is_point(allowed))
        notice("lattice:%s gets a volume fraction of %g, %s", name, fraction,
               interval_is_free(allowed) ? "since constraints.volume_fraction gives none"
                                         : "the middle of constraints.volume_fraction");
    TRY(lattice_fill(lattice, fraction));
    shape->voxels = choose_voxels(lattice->grid, settings);
    shape->level_set = lattice->grid;
    return STARCELL_OK;
}

void shape_close(struct shape_file *shape)
{
    free(shape->stl.mesh.corners);
}

int shape_read_voxels(const struct shape_file *shape, double *values, int first, int count)
{
    TRY(input_check_planes("the part", &shape->voxels, first, count));
    if (!shape->lattice.kind)
        return shells_voxels(&shape->stl.mesh, &shape->voxels, values, first, count);
    lattice_level_set(&shape->lattice, &shape->voxels, values, first, count);
    for (size_t p = 0; p < (size_t)count * grid_plane_points(&shape->voxels); p++)
        values[p] = values[p] > 0;
    return STARCELL_OK;
}

int shape_read_level_set(const struct shape_file *shape, double *values, int first, int count)
{
    TRY(input_check_planes("the part", &shape->level_set, first, count));
    if (!shape->lattice.kind)
        return shells_level_set(&shape->stl.mesh, &shape->level_set, values, first, count);
    lattice_level_set(&shape->lattice, &shape->level_set, values, first, count);
    return STARCELL_OK;
}
