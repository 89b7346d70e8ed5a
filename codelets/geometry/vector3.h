/* Vectors in space. */
#ifndef STARCELL_CODELETS_GEOMETRY_VECTOR3_H
#define STARCELL_CODELETS_GEOMETRY_VECTOR3_H

#include <math.h>

static inline double dot3(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double length3(const double a[3])
{
    return sqrt(dot3(a, a));
}

/* to += factor a */
static inline void add3(double to[3], double factor, const double a[3])
{
    to[0] += factor * a[0];
    to[1] += factor * a[1];
    to[2] += factor * a[2];
}

static inline void subtract3(double to[3], const double a[3], const double b[3])
{
    to[0] = a[0] - b[0];
    to[1] = a[1] - b[1];
    to[2] = a[2] - b[2];
}

static inline void cross3(double to[3], const double a[3], const double b[3])
{
    to[0] = a[1] * b[2] - a[2] * b[1];
    to[1] = a[2] * b[0] - a[0] * b[2];
    to[2] = a[0] * b[1] - a[1] * b[0];
}

/* Its length is twice the area. */
static inline void triangle_normal(double normal[3], const double a[3], const double b[3], const double c[3])
{
    double ab[3], ac[3];
    subtract3(ab, b, a);
    subtract3(ac, c, a);
    cross3(normal, ab, ac);
}

#endif
