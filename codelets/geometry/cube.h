/* One cube of marching cubes. It defines the surface of a level set, for the shares and for the mesh alike. Solid
 * corners that share no edge stay apart. */
#ifndef STARCELL_CODELETS_GEOMETRY_CUBE_H
#define STARCELL_CODELETS_GEOMETRY_CUBE_H

/* Corner c lies at (c & 1, c >> 1 & 1, c >> 2), and is solid if its value is positive. Face 2 axis + side lies at
 * coordinate `side` of that axis. Point 3 c + axis is where the surface crosses the edge from corner c along that axis,
 * and point CUBE_EDGE_POINTS + c is corner c itself. */
enum { CUBE_CORNERS = 8, CUBE_FACES = 6, CUBE_EDGE_POINTS = 24, MAX_CUBE_POLYGONS = 4, MAX_POLYGON_POINTS = 12 };

/* Anticlockwise, seen from the void or from outside the cube. Its surface is the fan around the mean of its points. */
struct cube_polygon {
    int count, points[MAX_POLYGON_POINTS];
};

/* One bit per solid corner. */
unsigned cube_solid(const double values[CUBE_CORNERS]);
/* Both return the number of polygons: those between solid and void, and the solid parts of one face. */
int cube_surface(unsigned solid, struct cube_polygon polygons[MAX_CUBE_POLYGONS]);
int cube_cap(unsigned solid, int face, struct cube_polygon polygons[MAX_CUBE_POLYGONS]);
/* Where a point lies in the unit cube. */
void cube_point(const double values[CUBE_CORNERS], int point, double at[3]);

#endif
