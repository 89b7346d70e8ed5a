#include "geometry/sampling.h"

#include <math.h>

/* The first three count the points along the edge of a cube as large as the cell. */
static const struct {
    double voxels, fewest, most, across_wall;
} SAMPLINGS[] = {[2] = {256, 512, 2048, 48}, [3] = {64, 96, 256, 12}};

static double mean_edge(const struct grid *cell)
{
    return pow(grid_volume(cell), 1.0 / cell->dim);
}

static struct grid with_points(struct grid cell, double along_mean_edge)
{
    enum { FEWEST = 4, MOST_STRETCH = 8 }; /* the last bounds the points of a thin sheet */
    for (int axis = 0; axis < cell.dim; axis++) {
        const double points = fmax(FEWEST, along_mean_edge * fmin(cell.length[axis] / mean_edge(&cell), MOST_STRETCH));
        const double multiple = exp2(fmax(1, floor(log2(points)) - 2));
        cell.n[axis] = (int)(multiple * round(points / multiple));
    }
    return cell;
}

struct grid sampling_of_voxels(struct grid cell)
{
    return with_points(cell, SAMPLINGS[cell.dim].voxels);
}

struct grid sampling_of_surface(struct grid cell, double thickness)
{
    const double wanted = SAMPLINGS[cell.dim].across_wall * mean_edge(&cell) / thickness;
    return with_points(cell, fmin(fmax(wanted, SAMPLINGS[cell.dim].fewest), SAMPLINGS[cell.dim].most));
}
