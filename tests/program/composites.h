/* Small cells of several materials, for the tests of the program. */
#ifndef STARCELL_TESTS_PROGRAM_COMPOSITES_H
#define STARCELL_TESTS_PROGRAM_COMPOSITES_H

#include "tests/program/shell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct test_phase {
    double young, poisson, conductivity, expansion;
};

/* Label 0 is empty, and is followed by these three. */
static const struct test_phase SOLIDS[] = {{72, 0.22, 1.1, 5e-6}, {3.2, 0.38, 0.2, 6e-5}, {20, -0.2, 30, -1e-5}};

/* Writes c.json. The labels count from 1, and 0 is empty. A conductivity of 0 leaves both thermal constants out. */
static inline void write_phases(const struct test_phase *phases, int count)
{
    json_t *list = json_pack("[{si si}]", "label", 0, "young_modulus", 0);
    for (int p = 0; p < count; p++) {
        const struct test_phase *own = &phases[p];
        json_array_append_new(
            list, json_pack("{si sf sf so? so?}", "label", p + 1, "young_modulus", own->young, "poisson_ratio",
                            own->poisson, "conductivity", own->conductivity > 0 ? json_real(own->conductivity) : NULL,
                            "thermal_expansion", own->conductivity > 0 ? json_real(own->expansion) : NULL));
    }
    json_t *control = json_pack("{s{so}}", "material", "phases", list);
    REQUIRE(json_dump_file(control, "c.json", JSON_REAL_PRECISION(17)) == 0);
    json_decref(control);
}

typedef int labeller(const int at[3], const int n[3]);

static inline void write_labels(const char *path, int nx, int ny, int nz, labeller *label)
{
    const int n[3] = {nx, ny, nz ? nz : 1}, count = nx * ny * n[2];
    double *values = malloc(sizeof(double) * count);
    REQUIRE(values);
    for (int v = 0; v < count; v++)
        values[v] = label((const int[]){v / (ny * n[2]), v / n[2] % ny, v % n[2]}, n);
    write_array(path, nx, ny, nz, values);
    free(values);
}

/* All four labels, without any symmetry, and with a sixth of the voxels empty. */
static inline int scattered(const int at[3], const int n[3])
{
    (void)n;
    const int drawn = (int)(6000 * fabs(sin(1 + 3.1 * at[0] + 7.7 * at[1] * (1 + at[0]) + 5.3 * at[2] * at[2]))) % 6;
    return drawn == 0 ? 0 : 1 + drawn % 3;
}

static inline double entry(struct outcome outcome, const char *tensor, int i, int j)
{
    char key[64];
    snprintf(key, sizeof key, "%s.%d.%d", tensor, i, j);
    return number(outcome, key);
}

#endif
