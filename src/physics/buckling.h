/* Linear buckling of a solved cell that is repeated without end. */
#ifndef STARCELL_PHYSICS_BUCKLING_H
#define STARCELL_PHYSICS_BUCKLING_H

#include <stdbool.h>

enum { MAX_WAVES = 96 };

/* The phase across the cell along each axis, over pi, in (-1, 1]. */
struct wave {
    double phases[3];
};

struct buckling {
    double factor;      /* on the mean stress; NAN if none was found below the ceiling */
    double ceiling;     /* the factor that strains the solid by 30 %, beyond which only its surface ripples */
    double uncertainty; /* that the grid leaves in the factor, relative; NAN if there was only one grid */
    struct wave wave;   /* all 0 for a long wave */
    bool long_wave;
    double direction[3]; /* of a long wave: the unit normal of its bands */
    int wave_count;      /* that were searched besides the long ones */
    struct wave waves[MAX_WAVES];
};

#endif
