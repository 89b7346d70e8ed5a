/* The peak von Mises stress of a solved cell. */
#ifndef STARCELL_PHYSICS_PEAK_STRESS_H
#define STARCELL_PHYSICS_PEAK_STRESS_H

struct peak {
    double von_mises;   /* NAN if there is no solid */
    double percentile;  /* that 99 % of the solid's volume stay below */
    double location[3]; /* from the cell's low corner, in its units */
};

#endif
