/* The pieces of one phase within each slab of a float64 host field, found from the runs of that phase along the rows.
 * A voxel is solid if its value is above 0.5. */
#ifndef STARCELL_CODELETS_GEOMETRY_RUNS_H
#define STARCELL_CODELETS_GEOMETRY_RUNS_H

#include "codelets/geometry/forest.h"
#include "runtime/task/reduction.h"

struct run {
    int row, begin, end;
    struct place place; /* its piece of the slab */
};

/* Of one plane, in C order. */
struct run_list {
    struct run *runs;
    long count;
};

struct piece {
    long voxels;
    unsigned winds;
};

struct slab_runs {
    struct run *runs;
    long *plane_start; /* into `runs`, with the end as one more entry */
    struct piece *pieces;
    long piece_count;
    bool *chosen; /* by piece, for submit_paint_runs */
};

struct run_list slab_plane_runs(const struct slab_runs *slab, int plane_in_slab);
void slab_runs_release(struct slab_runs *slab);

/* Joins each run of `a` to those of `b` that it overlaps, `rows_on` rows further. */
void join_runs(struct forest *forest, struct run_list a, struct run_list b, int rows_on, struct image step);

/* `slabs` is zeroed and has an entry for each plane; a task fills that of its first. Reduces the number of voxels in
 * the phase, and all entries of this rank are filled once that has been read. */
int submit_find_runs(const struct reduction *voxel_count, struct slab_runs *slabs, const struct field *voxels,
                     bool solid);
/* Writes `value` into the chosen pieces of a field that is tiled like the voxels. Reduces the number of voxels written,
 * and the slabs must last until that has been read. */
int submit_paint_runs(const struct reduction *voxel_count, struct field *field, const struct slab_runs *slabs,
                      double value);

#endif
