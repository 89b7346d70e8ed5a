#include "io/volume/view.h"

#include "base/input.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { WINDOW_VALUES = 1 << 21 };

struct view {
    struct design_file *file;
    struct view_request request;
    struct grid grids[2]; /* of the voxels, and of the level set */
    int window_first;     /* -1 while it is empty */
    double *window;       /* stored planes, and for a nodal design the one after them */
};

static int find_grid(struct grid *grid, const struct grid *stored, bool mirror)
{
    uint64_t shape[3];
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = (uint64_t)stored->n[axis] * (mirror ? 2 : 1);
    return grid_from_shape(grid, "the mirrored cell", stored->dim, shape);
}

int view_create(struct view **view, struct design_file *file, const struct view_request *request)
{
    struct view created = {.file = file, .request = *request, .window_first = -1};
    *view = NULL;
    TRY(find_grid(&created.grids[0], design_grid(file), request->mirror));
    TRY(find_grid(&created.grids[1], design_level_set_grid(file), request->mirror));
    *view = malloc(sizeof **view);
    if (!*view)
        return fail_memory();
    **view = created;
    return STARCELL_OK;
}

void view_destroy(struct view *view)
{
    if (view)
        free(view->window);
    free(view);
}

static bool shows_level_set(const struct view *view)
{
    return view->request.values == VIEW_MARGIN && view->request.level_set_scale > 0 && design_is_part(view->file);
}

const struct grid *view_grid(const struct view *view)
{
    return &view->grids[shows_level_set(view)];
}

static const struct grid *stored_grid(const struct view *view)
{
    return shows_level_set(view) ? design_level_set_grid(view->file) : design_grid(view->file);
}

void view_set_values(struct view *view, enum view_values values)
{
    const bool showed_level_set = shows_level_set(view);
    view->request.values = values;
    if (shows_level_set(view) == showed_level_set)
        return;
    free(view->window);
    view->window = NULL;
    view->window_first = -1;
}

static int window_planes(const struct grid *stored)
{
    const double plane = (double)grid_plane_points(stored);
    return (int)fmin(stored->n[0], ceil(WINDOW_VALUES / plane));
}

static bool is_nodal(const struct view *view)
{
    return view->request.nodal && !shows_level_set(view);
}

static int move_window(struct view *view, int plane)
{
    const struct grid *stored = stored_grid(view);
    const int planes = window_planes(stored), first = plane - plane % planes;
    if (first == view->window_first)
        return STARCELL_OK;
    if (!view->window)
        view->window = calloc((size_t)planes + 1, grid_plane_points(stored) * sizeof(double));
    if (!view->window)
        return fail_memory();
    const int count = (int)fmin(planes, stored->n[0] - first);
    view->window_first = -1;
    TRY((shows_level_set(view) ? design_read_level_set : design_read)(view->file, view->window, first, count));
    if (is_nodal(view))
        TRY(design_read(view->file, view->window + count * grid_plane_points(stored), (first + count) % stored->n[0],
                        1));
    view->window_first = first;
    return STARCELL_OK;
}

static double voxel_mean(const struct view *view, const struct grid *stored, const double *plane, int j, int k)
{
    const int ny = stored->n[1], nz = stored->n[2];
    const double first = plane[j * nz + k];
    if (!is_nodal(view))
        return first;
    /* Summing differences keeps the mean of equal values exact, also where they equal the threshold. */
    double change = 0;
    for (int c = 1; c < 1 << stored->dim; c++) {
        const int row = (c & 1) * ny + (j + (c >> 1 & 1)) % ny;
        change += view->request.corner_shares[c] * (plane[row * nz + (k + (c >> 2)) % nz] - first);
    }
    return first + change;
}

static double shown_value(const struct view_request *request, bool is_level_set, double mean)
{
    if (request->values == VIEW_DENSITY)
        return request->invert ? 1 - mean : mean;
    if (request->has_codes)
        mean = mean > 0;
    const double margin = is_level_set ? request->level_set_scale * mean : mean - request->threshold;
    const bool solid = (margin > 0) != request->invert;
    if (request->values == VIEW_SOLID)
        return solid;
    return solid ? fmax(fabs(margin), DBL_MIN) : -fabs(margin);
}

static void show_values(double *values, size_t count, const void *request)
{
    for (size_t v = 0; v < count; v++)
        values[v] = shown_value(request, false, values[v]);
}

static int read_on(struct view *view, const struct grid *grid, double *values, int first, int count)
{
    const struct grid *stored = stored_grid(view);
    TRY(input_check_planes("the cell", grid, first, count));
    const bool is_level_set = shows_level_set(view);
    if (!is_level_set && !is_nodal(view) && !view->request.mirror)
        return design_read_mapped(view->file, (struct value_map){show_values, &view->request}, values, first, count);
    for (int i = first; i < first + count; i++) {
        const int source = index_within(i, stored->n[0], true);
        TRY(move_window(view, source));
        const double *plane = view->window + (source - view->window_first) * grid_plane_points(stored);
        for (int j = 0; j < grid->n[1]; j++)
            for (int k = 0; k < grid->n[2]; k++)
                *values++ = grid->octant && (i == stored->n[0] || j == stored->n[1] || k == stored->n[2])
                                ? 0
                                : shown_value(&view->request, is_level_set,
                                              voxel_mean(view, stored, plane, index_within(j, stored->n[1], true),
                                                         index_within(k, stored->n[2], true)));
    }
    return STARCELL_OK;
}

int view_read(struct view *view, double *values, int first, int count)
{
    return read_on(view, view_grid(view), values, first, count);
}

int view_read_octant(struct view *view, double *values, int first, int count)
{
    const struct grid octant = octant_of(*view_grid(view));
    return read_on(view, &octant, values, first, count);
}
