#include "codelets/design/crossings.h"

#include "codelets/design/neighbours.h"

#include <math.h>

/* Keeps a normal finite where the gradient vanishes. */
static const double LEAST_SLOPE = 1e-6;
/* The squared cosine below which a crossing has no area. */
static const double GRAZING = 0.1;

struct boxes boxes_of(const struct grid *grid, double length)
{
    struct boxes boxes = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}};
    for (int axis = 0; axis < grid->dim; axis++) {
        const int stored = storage_axis(grid, axis);
        boxes.voxels[stored] = grid->n[axis];
        boxes.spacing[stored] = grid_spacing(grid, axis);
        boxes.count[stored] = (int)fmax(1, grid->n[axis] / fmax(1, floor(length / grid_spacing(grid, axis))));
    }
    return boxes;
}

double crossing_area(const struct boxes *boxes, int axis, double cosine, double *slope)
{
    double full = cosine * cosine > GRAZING ? 1 / (1 - GRAZING) : 0;
    for (int other = PLANES; other <= COLUMNS; other++)
        full *= other == axis ? 1 : boxes->spacing[other] * boxes->voxels[other] / boxes->count[other];
    *slope = 2 * full * cosine;
    return full * (cosine * cosine - GRAZING);
}

static double gradient_at(const struct crossed_edge *edge, int axis)
{
    return edge->gradient[0][axis] + edge->share * (edge->gradient[1][axis] - edge->gradient[0][axis]);
}

struct crossed_edge crossed_edge_of(const struct planes *level_set, const struct boxes *boxes,
                                    const struct crossing *crossing)
{
    struct crossed_edge edge;
    for (int end = 0; end < 2; end++) {
        int at[3] = {crossing->voxel[0], crossing->voxel[1], crossing->voxel[2]};
        at[crossing->axis] += end;
        const struct star star = star_at(level_set, at[PLANES], at[ROWS], 1);
        const int z = wrap_index(at[COLUMNS], star.columns);
        edge.value[end] = star.centre[z];
        for (int axis = PLANES; axis <= COLUMNS; axis++)
            edge.gradient[end][axis] = star_difference(&star, axis, z) / (2 * boxes->spacing[axis]);
    }
    edge.share = edge.value[0] / (edge.value[0] - edge.value[1]);
    double squares = LEAST_SLOPE * LEAST_SLOPE;
    for (int axis = PLANES; axis <= COLUMNS; axis++)
        squares += gradient_at(&edge, axis) * gradient_at(&edge, axis);
    edge.slope = sqrt(squares);
    return edge;
}

static void describe(struct crossing *crossing, const struct planes *level_set, const struct boxes *boxes)
{
    const struct crossed_edge edge = crossed_edge_of(level_set, boxes, crossing);
    const int along = crossing->axis;
    for (int axis = PLANES; axis <= COLUMNS; axis++)
        crossing->normal[axis] = gradient_at(&edge, axis) / edge.slope;
    crossing->shift[along] = edge.share * boxes->spacing[along];
    double slope = 0;
    crossing->area = crossing_area(boxes, along, crossing->normal[along], &slope);
}

/* Without `crossings->at` it only counts them. */
struct listing {
    struct crossings *crossings;
    const struct planes *level_set;
    const int *column_starts; /* of the boxes */
    int count;
};

/* Lists the crossings between two rows of the grid on the boxes' lines, or in a box of one row. */
STARCELL_INLINE void list_if_crossed(struct listing *listing, double near, double far, int x, int y, int z, int axis)
{
    if ((near > 0) == (far > 0))
        return;
    struct crossings *crossings = listing->crossings;
    if (crossings->at) {
        crossings->at[listing->count] = (struct crossing){.voxel = {x, y, z}, .axis = axis};
        describe(&crossings->at[listing->count], listing->level_set, crossings->boxes);
    }
    listing->count++;
}

static void list_row(struct listing *listing, int layer, int row, int *start)
{
    const struct boxes *boxes = listing->crossings->boxes;
    const struct planes *phi = listing->level_set;
    const int x = box_start(boxes, PLANES, layer), x_end = box_start(boxes, PLANES, layer + 1);
    const int y = box_start(boxes, ROWS, row), y_end = box_start(boxes, ROWS, row + 1);
    const struct star star = star_at(phi, x, y, 1);
    for (int box = 0; box < boxes->count[COLUMNS]; box++) {
        const int z = listing->column_starts[box];
        if (start)
            start[box] = listing->count;
        list_if_crossed(listing, star.centre[z], star.after[PLANES][z], x, y, z, PLANES);
        for (int i = x + 1; i < x_end; i++)
            list_if_crossed(listing, row_at(phi, i, y)[z], row_at(phi, i + 1, y)[z], i, y, z, PLANES);
        list_if_crossed(listing, star.centre[z], star.after[ROWS][z], x, y, z, ROWS);
        for (int j = y + 1; j < y_end; j++)
            list_if_crossed(listing, row_at(phi, x, j)[z], row_at(phi, x, j + 1)[z], x, j, z, ROWS);
        for (int k = z; k < listing->column_starts[box + 1]; k++)
            list_if_crossed(listing, star.centre[k], star_after(&star, COLUMNS, k), x, y, k, COLUMNS);
    }
}

static int list_all(struct crossings *crossings, const struct planes *level_set, int *column_starts, int end)
{
    const struct boxes *boxes = crossings->boxes;
    struct listing listing = {crossings, level_set, column_starts, 0};
    int *start = crossings->start;
    for (int box = 0; box <= boxes->count[COLUMNS]; box++)
        column_starts[box] = box_start(boxes, COLUMNS, box);
    for (int layer = crossings->first; layer < end; layer++)
        for (int row = 0; row < boxes->count[ROWS]; row++) {
            list_row(&listing, layer, row, start);
            start = start ? start + boxes->count[COLUMNS] : NULL;
        }
    return listing.count;
}

bool crossings_find(struct crossings *crossings, const struct planes *level_set, const struct boxes *boxes, int first,
                    int end)
{
    const size_t box_count = (size_t)(end - first) * boxes->count[ROWS] * boxes->count[COLUMNS];
    const size_t table_bytes = ((size_t)boxes->count[COLUMNS] + 1) * sizeof(int);
    *crossings = (struct crossings){.boxes = boxes, .first = first};
    int *column_starts = kernel_scratch(table_bytes);
    if (!column_starts)
        return false;
    const int count = list_all(crossings, level_set, column_starts, end);
    crossings->at = kernel_scratch(count * sizeof *crossings->at + (box_count + 1) * sizeof(int) + table_bytes);
    if (!crossings->at)
        return false;
    crossings->start = (int *)(crossings->at + count);
    crossings->start[box_count] = list_all(crossings, level_set, crossings->start + box_count + 1, end);
    return true;
}
