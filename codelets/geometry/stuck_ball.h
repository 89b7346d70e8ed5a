/* A wall, strut, neck, gap or hole is a place where an inscribed ball is stuck: it cannot grow by moving a little,
 * because the directions to its contacts with the surface balance. In a tip, a corner or a bump they do not. */
#ifndef STARCELL_CODELETS_GEOMETRY_STUCK_BALL_H
#define STARCELL_CODELETS_GEOMETRY_STUCK_BALL_H

#include "codelets/geometry/facets.h"

struct inscribed_ball {
    double centre[3], radius;
    int side; /* 1 in the solid, -1 in the void */
};

struct ball_search {
    const struct facets *facets;
    const struct planes *masks; /* 1 for fixed solid and -1 for fixed void; may have no segments */

    struct contact *contacts; /* starts as NULL; the caller frees it */
    size_t count, room;
    bool out_of_memory;
};

/* How far from a ball's first centre the two steps look at facets and masks. */
double ball_search_reach(double radius);

/* Both move a ball to a place nearby where it is stuck, and return whether there is one. The first step works on the
 * blurred surface, from a guess that is good to a voxel, and gets the radius to about a tenth. */
bool ball_approach(const struct ball_search *search, struct inscribed_ball *ball);
/* The second works on the triangles. It passes over a ball whose radius the masks fix. */
bool ball_settle(struct ball_search *search, struct inscribed_ball *ball);

#endif
