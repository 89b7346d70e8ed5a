/* The sum of the squared distances from the planes of some triangles, weighted by their areas: x.Ax - 2 b.x + c
 * (Garland and Heckbert, 1997). Start from {0}. */
#ifndef STARCELL_GEOMETRY_QUADRIC_H
#define STARCELL_GEOMETRY_QUADRIC_H

struct quadric {
    double diagonal[3], across[3]; /* of the symmetric A; across[i] lies outside row and column i */
    double b[3], c;
};

/* The points with normal.x = offset. */
struct flat {
    double normal[3], offset;
};

/* `normal` is that of triangle_normal. */
void quadric_add_triangle(struct quadric *sum, const double normal[3], const double corner[3]);
/* Adds `term` as a function of the offset from `origin`. */
void quadric_add(struct quadric *sum, const struct quadric *term, const double origin[3]);
double quadric_value(const struct quadric *quadric, const double x[3]);

static inline double quadric_area(const struct quadric *quadric)
{
    return quadric->diagonal[0] + quadric->diagonal[1] + quadric->diagonal[2];
}

/* Moves x along the axes whose bits are in `axes` to the least value, within `flat` if they lead there. In directions
 * that leave the value alone, x stays. */
void quadric_minimize(const struct quadric *quadric, unsigned axes, const struct flat *flat, double x[3]);

#endif
