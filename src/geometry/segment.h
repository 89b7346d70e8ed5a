/* The distance from a line segment. */
#ifndef STARCELL_GEOMETRY_SEGMENT_H
#define STARCELL_GEOMETRY_SEGMENT_H

#include "codelets/geometry/vector3.h"

/* Its ends may coincide. */
static inline double segment_distance_squared(const double from[3], const double to[3], const double point[3])
{
    double along[3], rest[3];
    subtract3(along, to, from);
    subtract3(rest, point, from);
    const double reach = dot3(rest, along), whole = dot3(along, along);
    if (reach > 0)
        add3(rest, reach < whole ? -reach / whole : -1, along);
    return dot3(rest, rest);
}

#endif
