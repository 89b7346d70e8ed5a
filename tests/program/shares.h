/* Arrays with the share of each voxel that a shape fills, for the tests of strength. */
#ifndef STARCELL_TESTS_PROGRAM_SHARES_H
#define STARCELL_TESTS_PROGRAM_SHARES_H

#include "tests/program/shell.h"

#include <math.h>
#include <stdlib.h>

#define SHARES " --json --set material.simp_exponent=1 "
#define SHEET SHARES "--set material.plane=stress "

/* Positive in the solid, and near the surface the distance from it. The point is in fractions of the edges. */
typedef double distance_function(const double at[3], double size);

/* `nz` is 0 in 2D. `edge` is the cell's along x, and the voxels are about cubes. */
static inline void write_shares(const char *path, int nx, int ny, int nz, distance_function *distance, double size,
                                double edge)
{
    const int n[3] = {nx, ny, nz ? nz : 1}, count = nx * ny * n[2], fine = nz ? 2 : 4,
              samples = fine * fine * (nz ? fine : 1);
    double *values = calloc(count, sizeof *values);
    REQUIRE(values);
    for (int v = 0; v < count; v++)
        for (int s = 0; s < samples; s++) {
            const int voxel[3] = {v / (ny * n[2]), v / n[2] % ny, v % n[2]},
                      sample[3] = {s % fine, s / fine % fine, s / (fine * fine)};
            double at[3];
            for (int axis = 0; axis < 3; axis++)
                at[axis] = (voxel[axis] + (sample[axis] + 0.5) / fine) / n[axis];
            values[v] += fmin(1, fmax(0, 0.5 + distance(at, size) * fine * nx / edge)) / samples;
        }
    write_array(path, nx, ny, nz, values);
    free(values);
}

static inline double round_hole(const double at[3], double diameter)
{
    return hypot(at[0] - 0.502, at[1] - 0.5) - diameter / 2;
}

static inline double square_walls(const double at[3], double wall)
{
    return wall / 2 - fmin(fabs(at[0] - 0.5), fabs(at[1] - 0.5));
}

#endif
