/* Finds a sample that does not fill its scan: a drilled core, or a block with air around it. */
#ifndef STARCELL_GEOMETRY_SURROUND_H
#define STARCELL_GEOMETRY_SURROUND_H

#include <stdbool.h>

/* The scan as seen along one axis: the share of each line that a phase fills, in C order. */
struct silhouette {
    int n[2];
    const double *shares;
};

struct sample_outline {
    bool is_round, is_hollow;
    bool is_dense;       /* it has no pores */
    double inside[2][2]; /* a rectangle within it: [axis][start, end], as fractions of the scan */
};

/* Returns whether the phase lies only within a circle or an ellipse, or keeps clear of all four sides. */
bool find_sample(const struct silhouette *silhouette, struct sample_outline *outline);

#endif
