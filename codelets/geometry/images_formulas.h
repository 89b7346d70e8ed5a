/* What both back ends share of images.h. */
#ifndef STARCELL_CODELETS_GEOMETRY_IMAGES_FORMULAS_H
#define STARCELL_CODELETS_GEOMETRY_IMAGES_FORMULAS_H

#include "runtime/task/kernel.h"

enum { IMAGES_TO, IMAGES_FROM, IMAGES_MIRRORED };

/* A field that reflects holds no mirror images. */
enum mirrored { MIRRORED_VOXELS, MIRRORED_NODES, MIRRORED_NOTHING };

struct mirror_arguments {
    enum mirrored mirrored;
    bool exchange;
};

/* The lines (x, y) along z with y - x in [first, first + count), periodically. In 2D a line is one value. */
struct diagonals {
    int first, count;
    bool packed; /* in a band, where line j of plane x is (x, x + first + j) */
};

STARCELL_INLINE int line_values(struct shape shape)
{
    return (int)(shape_plane_values(shape) / (size_t)shape.planes);
}

STARCELL_INLINE int mirror_index(int index, int count, enum mirrored mirrored)
{
    if (mirrored == MIRRORED_NOTHING)
        return index;
    return mirrored == MIRRORED_VOXELS ? count - 1 - index : index > 0 ? count - index : 0;
}

/* Over two planes that are each other's images, and two such places in them. */
STARCELL_INLINE double sum_of_four(const double *a, const double *b, int here, int image)
{
    return (a[here] + b[here]) + (a[image] + b[image]);
}

/* The same for any order of its arguments. */
STARCELL_INLINE double mean_of_three(double a, double b, double c)
{
    const double low = a < b ? a : b, high = a < b ? b : a;
    const double least = c < low ? c : low, most = c > high ? c : high, middle = c < low ? low : c > high ? high : c;
    return middle + ((least - middle) + (most - middle)) / 3;
}

C_LINKAGE kernel_function mirror_mean_hip;
C_LINKAGE kernel_function pack_band_hip;
C_LINKAGE kernel_function transpose_hip;
C_LINKAGE kernel_function exchange_mean_hip;

#endif
