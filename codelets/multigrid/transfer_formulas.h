/* The weights of the grid transfers along one axis, for both back ends. */
#ifndef STARCELL_CODELETS_MULTIGRID_TRANSFER_FORMULAS_H
#define STARCELL_CODELETS_MULTIGRID_TRANSFER_FORMULAS_H

#include "runtime/task/kernel.h"

enum { TRANSFER_OUT, TRANSFER_IN };
enum { MAX_TAPS = 4 };

/* Fine points first, first + 1, ... A point with weight 0 may lie outside the task's planes. */
struct taps {
    int first;
    float weight[MAX_TAPS];
};

/* One axis of two levels. On an octant it ends at its last node, and has one voxel fewer than points. */
struct axis_pair {
    int fine, coarse; /* voxels */
    bool ends;
};

STARCELL_INLINE struct axis_pair axis_pair_of(int fine_points, int coarse_points, bool octant)
{
    const bool ends = octant && fine_points > 1;
    const struct axis_pair axis = {fine_points - ends, coarse_points - ends, ends};
    return axis;
}

/* Planes, rows and columns. */
struct level_pair {
    struct axis_pair along[3];
};

STARCELL_INLINE struct level_pair level_pair_of(struct shape fine, struct shape coarse)
{
    const struct level_pair pair = {{axis_pair_of(fine.planes, coarse.planes, fine.octant),
                                     axis_pair_of(fine.rows, coarse.rows, fine.octant),
                                     axis_pair_of(fine.columns, coarse.columns, fine.octant)}};
    return pair;
}

/* What coarse node j, or voxel j, takes from the fine ones. Positions count in units of 1 / (fine coarse). */
STARCELL_INLINE struct taps coarse_taps(int j, struct axis_pair axis, bool voxels)
{
    const int fine = axis.fine, coarse = axis.coarse;
    const unsigned position = (unsigned)j * (unsigned)fine;
    const int below = fine == 2 * coarse ? 2 * j : (int)(position / (unsigned)coarse);
    const int excess = (int)(position - (unsigned)below * (unsigned)coarse);
    const float unit = 1.0F / (float)fine;
    struct taps taps;
    taps.first = below - 1;
    UNROLL
    for (int k = 0; k < MAX_TAPS; k++) {
        const int start = (k - 1) * coarse - excess, end = start + coarse;
        const int overlap = (end < fine ? end : fine) - (start > 0 ? start : 0);
        const int share = voxels ? overlap : fine - (start < 0 ? -start : start);
        const bool outside = axis.ends && (taps.first + k < 0 || taps.first + k > fine - voxels);
        taps.weight[k] = share > 0 && !outside ? (float)share * unit : 0;
    }
    return taps;
}

/* Fine node i lies between coarse nodes `low` and `low` + 1, and takes `share` from the second. */
struct between {
    int low;
    float share;
};

STARCELL_INLINE struct between fine_place(int i, struct axis_pair axis)
{
    const int fine = axis.fine, coarse = axis.coarse;
    const unsigned position = (unsigned)i * (unsigned)coarse;
    const int low = fine == 2 * coarse ? i / 2 : (int)(position / (unsigned)fine);
    const struct between place = {low, (float)(position - (unsigned)low * (unsigned)fine) * (1.0F / (float)fine)};
    return place;
}

/* A macro, because the CPU applies it to both vectors and single values. */
#define INTERPOLATE(low, high, share) ((low) + (share) * ((high) - (low)))

C_LINKAGE kernel_function prolong_hip;
C_LINKAGE kernel_function restrict_hip;

#endif
