/* Union-find for parts of a periodic cell. A part remembers which of its images touches its root, so a loop that closes
 * in another image shows that the set winds around the cell. */
#ifndef STARCELL_CODELETS_GEOMETRY_FOREST_H
#define STARCELL_CODELETS_GEOMETRY_FOREST_H

#include <stdbool.h>

/* Which periodic image of the cell: along planes, rows and columns. */
struct image {
    int along[3];
};

/* A part, in one of its images. */
struct place {
    long part;
    struct image image;
};

struct forest_node {
    struct place link; /* the parent, which is never a later part, and this part's image beside it */
    unsigned winds;    /* of a root: bit a is set if its set winds along a */
};

/* A zeroed struct is empty. */
struct forest {
    struct forest_node *nodes;
    long count, room;
};

/* Appends a part that is a set of its own. False if memory runs out. */
bool forest_add(struct forest *forest, unsigned winds);
void forest_release(struct forest *forest);

/* `a` touches `b`, moved by `step`. */
void forest_join(struct forest *forest, struct place a, struct place b, struct image step);
/* Numbers the sets in the order of their first parts, and returns how many there are. Each node then holds its set's
 * number and winding, and its own image in the set. Nothing can be joined afterwards. */
long forest_number_sets(struct forest *forest);

#endif
