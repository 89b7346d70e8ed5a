/* Reads a binary STL without the library. */
#ifndef STARCELL_TESTS_CLOSED_MESH_H
#define STARCELL_TESTS_CLOSED_MESH_H

#include "tests/harness.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_TRIANGLES = 1 << 17 };

struct edge {
    float from[3], to[3];
};

static inline int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    for (int axis = 0; axis < 3; axis++) {
        if (a->from[axis] != b->from[axis])
            return a->from[axis] < b->from[axis] ? -1 : 1;
        if (a->to[axis] != b->to[axis])
            return a->to[axis] < b->to[axis] ? -1 : 1;
    }
    return 0;
}

static inline struct edge edge_of(const float *from, const float *to)
{
    return (struct edge){{from[0], from[1], from[2]}, {to[0], to[1], to[2]}};
}

struct closed_mesh {
    double volume, area, high[3];
};

/* Asserts that each edge is used once in each direction, and that each triangle has its unit normal. */
static inline struct closed_mesh read_closed_mesh(const char *path)
{
    static struct edge edges[3 * MAX_TRIANGLES];
    struct closed_mesh mesh = {0};
    uint32_t count = 0;
    int faults = 0;
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fseek(file, 80, SEEK_SET) == 0 && fread(&count, 4, 1, file) == 1 && count <= MAX_TRIANGLES);
    for (uint32_t t = 0; t < count; t++) {
        float record[5][3]; /* the normal, the corners, and two spare bytes */
        REQUIRE(fread(record, 50, 1, file) == 1);
        const float *a = record[1], *b = record[2], *c = record[3];
        double along_normal = 0, square = 0;
        for (int x = 0; x < 3; x++) {
            const int y = (x + 1) % 3, z = (x + 2) % 3;
            const double cross = (double)(b[y] - a[y]) * (c[z] - a[z]) - (double)(b[z] - a[z]) * (c[y] - a[y]);
            along_normal += cross * record[0][x];
            square += cross * cross;
            mesh.volume += a[x] * cross / 6;
            mesh.high[x] = fmax(mesh.high[x], a[x]);
            edges[3 * t + x] = edge_of(record[1 + x], record[1 + y]);
        }
        mesh.area += sqrt(square) / 2;
        faults += !(fabs(along_normal / sqrt(square) - 1) < 1e-5);
    }
    CU_ASSERT(fgetc(file) == EOF);
    fclose(file);
    qsort(edges, 3 * count, sizeof *edges, compare_edges);
    for (uint32_t e = 0; e < 3 * count; e++) {
        const struct edge back = edge_of(edges[e].to, edges[e].from);
        faults += !bsearch(&back, edges, 3 * count, sizeof *edges, compare_edges);
        faults += e > 0 && compare_edges(&edges[e - 1], &edges[e]) == 0;
    }
    CU_ASSERT_EQUAL(faults, 0);
    return mesh;
}

#endif
