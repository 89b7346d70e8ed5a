#include "io/volume/view.h"

#include "base/input.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Slices and .vti files are decoded whole for any range of x-planes, so the planes are read in a few windows. */
enum { WINDOW_COUNT = 8, SMALLEST_WINDOW_VALUES = 1 << 21 };

struct view {
    struct design_file *file;
    struct view_request request;
    struct grid grid;
    int window_planes;
    int window_first; /* -1 while it is empty */
    double *window;   /* stored planes, and for a nodal design the one after them */
};

int view_create(struct view **view, struct design_file *file, const struct view_request *request)
{
    const struct grid *stored = design_grid(file);
    uint64_t shape[3];
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = (uint64_t)stored->n[axis] * (request->mirror ? 2 : 1);
    struct grid grid;
    *view = NULL;
    TRY(grid_from_shape(&grid, "the mirrored cell", stored->dim, shape));

    const double plane = (double)grid_plane_points(stored);
    const double planes =
        fmin(stored->n[0], ceil(fmax(SMALLEST_WINDOW_VALUES / plane, stored->n[0] / (double)WINDOW_COUNT)));
    struct view *created = malloc(sizeof *created);
    if (!created)
        return fail_memory();
    *created = (struct view){file, *request, grid, (int)planes, -1, NULL};
    *view = created;
    return STARCELL_OK;
}

void view_destroy(struct view *view)
{
    if (view)
        free(view->window);
    free(view);
}

const struct grid *view_grid(const struct view *view)
{
    return &view->grid;
}

bool view_is_part(const struct view *view)
{
    return view->request.level_set_scale > 0 && design_is_part(view->file);
}

static bool shows_level_set(const struct view *view)
{
    return view->request.values == VIEW_MARGIN && view_is_part(view);
}

void view_set_values(struct view *view, enum view_values values)
{
    const bool showed_level_set = shows_level_set(view);
    view->request.values = values;
    if (shows_level_set(view) != showed_level_set)
        view->window_first = -1;
}

static bool is_nodal(const struct view *view)
{
    return view->request.nodal && !shows_level_set(view);
}

static int move_window(struct view *view, int plane)
{
    const struct grid *stored = design_grid(view->file);
    const int first = plane - plane % view->window_planes;
    if (first == view->window_first)
        return STARCELL_OK;
    if (!view->window)
        view->window = calloc((size_t)view->window_planes + 1, grid_plane_points(stored) * sizeof(double));
    if (!view->window)
        return fail_memory();
    const int count = (int)fmin(view->window_planes, stored->n[0] - first);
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
    const double margin = is_level_set ? request->level_set_scale * mean : mean - request->threshold;
    const bool solid = (margin > 0) != request->invert;
    if (request->values == VIEW_SOLID)
        return solid;
    return solid ? fmax(fabs(margin), DBL_MIN) : -fabs(margin);
}

static int reflect(int index, int count)
{
    return index < count ? index : 2 * count - 1 - index;
}

int view_read(struct view *view, double *values, int first, int count)
{
    const struct grid *stored = design_grid(view->file);
    TRY(input_check_planes("the cell", &view->grid, first, count));
    const bool is_level_set = shows_level_set(view);
    for (int i = first; i < first + count; i++) {
        const int source = reflect(i, stored->n[0]);
        TRY(move_window(view, source));
        const double *plane = view->window + (source - view->window_first) * grid_plane_points(stored);
        for (int j = 0; j < view->grid.n[1]; j++)
            for (int k = 0; k < view->grid.n[2]; k++)
                *values++ =
                    shown_value(&view->request, is_level_set,
                                voxel_mean(view, stored, plane, reflect(j, stored->n[1]), reflect(k, stored->n[2])));
    }
    return STARCELL_OK;
}
