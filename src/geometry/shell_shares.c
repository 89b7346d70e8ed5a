#include "geometry/shell_shares.h"

#include "base/text.h"
#include "geometry/rays.h"

#include <math.h>
#include <stdlib.h>

/* The rays through a voxel form a Fibonacci lattice. No two have a coordinate in common, so that a wall along them is
 * placed to 1 / 55 of a voxel. */
enum { SAMPLES = 55, SAMPLE_STRIDE = 34 };

struct voxel_sum {
    float solid;
    bool overlaps;
};

struct sampler {
    const struct triangles *mesh;
    struct grid grid;
    struct voxel_sum *sums; /* of one slab */
};

static void add_ray(size_t ray, const struct ray_hit *hits, size_t count, void *closure)
{
    const struct sampler *sampler = closure;
    const int length = sampler->grid.n[sampler->grid.dim - 1];
    struct voxel_sum *line = sampler->sums + ray * length;
    long winding = 0;
    for (size_t h = 0; h + 1 < count; h++) {
        winding += hits[h].step;
        const double from = fmin(fmax(hits[h].depth, 0), 1) * length, to = fmin(hits[h + 1].depth, 1) * length;
        for (int k = (int)from; winding != 0 && from < to && k < to; k++) {
            line[k].solid += winding > 0 ? (float)(fmin(to, k + 1) - fmax(from, k)) : 0;
            line[k].overlaps = line[k].overlaps || winding != 1;
        }
    }
}

static int cast_samples(struct sampler *sampler, int first, int count)
{
    const int dim = sampler->grid.dim;
    for (int s = 0; s < SAMPLES; s++) {
        struct rays rays = {&sampler->grid, dim - 1, first, count, {(s + 0.5) / SAMPLES - 0.5}};
        if (dim == 3)
            rays.shift[1] = (s * SAMPLE_STRIDE % SAMPLES + 0.5) / SAMPLES - 0.5;
        TRY(rays_cast(sampler->mesh, rays, add_ray, sampler));
    }
    return STARCELL_OK;
}

static int unite_slab(void *values, int first, int count, void *closure)
{
    struct sampler *sampler = closure;
    double *shares = values;
    const size_t voxels = (size_t)count * grid_plane_points(&sampler->grid);
    sampler->sums = calloc(voxels, sizeof *sampler->sums);
    if (!sampler->sums)
        return fail_memory();
    const int status = cast_samples(sampler, first, count);
    for (size_t v = 0; v < voxels; v++)
        if (sampler->sums[v].overlaps)
            shares[v] = fmin(sampler->sums[v].solid / (double)SAMPLES, 1);
    free(sampler->sums);
    return status;
}

int shells_unite_shares(struct field *shares, const struct triangles *mesh, int dim)
{
    const struct shape shape = field_shape(shares);
    struct sampler sampler = {mesh, {dim, {shape.planes, 1, 1}, {1, 1, 1}, false}, NULL};
    sampler.grid.n[1] = shape.rows;
    sampler.grid.n[dim - 1] = shape.columns;
    return field_visit(shares, ACCESS_UPDATE, unite_slab, &sampler);
}
