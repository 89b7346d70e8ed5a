#include "codelets/geometry/cube.h"

#include <math.h>
#include <stdbool.h>

enum { NO_EDGE = -1 };

/* Anticlockwise from outside. */
static const int FACE_CORNERS[CUBE_FACES][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                                {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

/* A crossing keeps this share of its edge from the ends, so that no two points coincide. */
static const double END_GAP = 0.004;

unsigned cube_solid(const double values[CUBE_CORNERS])
{
    unsigned solid = 0;
    for (int c = 0; c < CUBE_CORNERS; c++)
        solid |= (unsigned)(values[c] > 0) << c;
    return solid;
}

static int edge_between(int a, int b)
{
    return 3 * (a & b) + (a ^ b) / 2;
}

/* The consecutive solid corners of a face that start after its corner `before`, between the crossings by which its
 * outline enters and leaves them. Returns whether there are any. */
static bool find_run(unsigned solid, int face, int before, struct cube_polygon *run)
{
    const int *corners = FACE_CORNERS[face];
    int at = (before + 1) % 4;
    if (solid >> corners[before] & 1 || !(solid >> corners[at] & 1))
        return false;
    run->count = 0;
    run->points[run->count++] = edge_between(corners[before], corners[at]);
    for (; solid >> corners[at] & 1; at = (at + 1) % 4)
        run->points[run->count++] = CUBE_EDGE_POINTS + corners[at];
    run->points[run->count++] = edge_between(corners[(at + 3) % 4], corners[at]);
    return true;
}

/* Each run is cut off by one segment, and the segments of all faces join into loops. */
int cube_surface(unsigned solid, struct cube_polygon polygons[MAX_CUBE_POLYGONS])
{
    int next[CUBE_EDGE_POINTS], count = 0;
    struct cube_polygon run;
    for (int edge = 0; edge < CUBE_EDGE_POINTS; edge++)
        next[edge] = NO_EDGE;
    for (int side = 0; side < 4 * CUBE_FACES; side++)
        if (find_run(solid, side / 4, side % 4, &run))
            next[run.points[0]] = run.points[run.count - 1];
    for (int first = 0; first < CUBE_EDGE_POINTS; first++) {
        if (next[first] == NO_EDGE)
            continue;
        struct cube_polygon *loop = &polygons[count++];
        loop->count = 0;
        for (int edge = first; next[edge] != NO_EDGE;) {
            loop->points[loop->count++] = edge;
            const int following = next[edge];
            next[edge] = NO_EDGE;
            edge = following;
        }
    }
    return count;
}

int cube_cap(unsigned solid, int face, struct cube_polygon polygons[MAX_CUBE_POLYGONS])
{
    int count = 0;
    for (int before = 0; before < 4; before++)
        count += find_run(solid, face, before, &polygons[count]);
    if (count > 0 || !(solid >> FACE_CORNERS[face][0] & 1))
        return count;
    polygons[0].count = 4;
    for (int c = 0; c < 4; c++)
        polygons[0].points[c] = CUBE_EDGE_POINTS + FACE_CORNERS[face][c];
    return 1;
}

void cube_point(const double values[CUBE_CORNERS], int point, double at[3])
{
    const int corner = point < CUBE_EDGE_POINTS ? point / 3 : point - CUBE_EDGE_POINTS;
    for (int axis = 0; axis < 3; axis++)
        at[axis] = corner >> axis & 1;
    if (point >= CUBE_EDGE_POINTS)
        return;
    const double near = values[corner], far = values[corner | 1 << point % 3];
    at[point % 3] = fmin(fmax(near / (near - far), END_GAP), 1 - END_GAP);
}
