/* Writes a family of crossed struts, whose shape at any value is known, without the library. */
#ifndef STARCELL_TESTS_PROGRAM_FAMILIES_H
#define STARCELL_TESTS_PROGRAM_FAMILIES_H

#include "tests/harness.h"

#include <math.h>
#include <netcdf.h>
#include <string.h>

enum { MEMBERS = 3, MAX_FAMILY_POINTS = 1 << 12 };
/* The widths are not linear in the values, so a blend of the wrong members shows. */
static const double MEMBER_VALUES[MEMBERS] = {0.1, 0.2, 0.4}, MEMBER_WIDTHS[MEMBERS] = {0.2, 0.3, 0.36};

struct strut_family {
    int dim, n;
    double slant;  /* how far the struts swing along y */
    bool has_stub; /* in 2D: it rises from the strut along x, and ends in the next cell */
    /* Damage. */
    const char *key;
    const double *values;
    int value_count;
    bool lacks_level_set;
};

static inline double strut_width(double value)
{
    const int m = value > MEMBER_VALUES[1];
    return MEMBER_WIDTHS[m] + (MEMBER_WIDTHS[m + 1] - MEMBER_WIDTHS[m]) * (value - MEMBER_VALUES[m]) /
                                  (MEMBER_VALUES[m + 1] - MEMBER_VALUES[m]);
}

/* The struts run through the middle of the unit cell. */
static inline double strut_level(struct strut_family family, double width, const double at[3])
{
    const double x = at[0] - 0.5, y = at[1] - 0.5 - family.slant * sin(2 * M_PI * at[0]),
                 z = family.dim == 3 ? at[2] - 0.5 : 0;
    const double struts = width / 2 - fmin(fmin(hypot(x, z), hypot(y, z)), family.dim == 3 ? hypot(x, y) : 1);
    const double stub = fmin(0.06 - fabs(at[0] - 0.15), 0.35 - fabs(remainder(at[1] - 0.85, 1)));
    return family.has_stub ? fmax(struts, stub) : struts;
}

static inline void put_members(int file, struct strut_family family, int variable, bool is_density)
{
    static double values[MAX_FAMILY_POINTS];
    const size_t n = (size_t)family.n, nz = family.dim == 3 ? n : 1;
    REQUIRE(n * n * nz <= MAX_FAMILY_POINTS);
    for (size_t m = 0; m < MEMBERS; m++) {
        for (size_t v = 0; v < n * n * nz; v++) {
            const size_t voxel[3] = {v / nz / n, v / nz % n, v % nz};
            double at[3];
            for (int axis = 0; axis < 3; axis++)
                at[axis] = ((double)voxel[axis] + 0.5) / family.n;
            const double level = strut_level(family, MEMBER_WIDTHS[m], at);
            values[v] = is_density ? level > 0 : level;
        }
        REQUIRE(!nc_put_vara_double(file, variable, (size_t[]){m, 0, 0, 0}, (size_t[]){1, n, n, nz}, values));
    }
}

static inline void write_family(const char *path, struct strut_family family)
{
    static const char control[] =
        "{\"target\": {\"young_modulus\": 0.4, \"poisson_ratio\": 0.1}, \"material\": {\"plane\": \"stress\"}}";
    const char *key = family.key ? family.key : "target.young_modulus";
    const char *text = family.dim == 2 ? control : "{\"target\": {\"young_modulus\": 0.4, \"poisson_ratio\": 0.1}}";
    int file = 0, dimensions[4] = {0}, density = 0, level_set = 0;
    REQUIRE(!nc_create(path, NC_64BIT_DATA, &file) && !nc_def_dim(file, "frame", NC_UNLIMITED, dimensions));
    for (int axis = 0; axis < family.dim; axis++)
        REQUIRE(!nc_def_dim(file, (char[]){'n', (char)('x' + axis), 0}, (size_t)family.n, &dimensions[1 + axis]));
    REQUIRE(!nc_def_var(file, "density", NC_DOUBLE, 1 + family.dim, dimensions, &density));
    REQUIRE(family.lacks_level_set ||
            !nc_def_var(file, "level_set", NC_DOUBLE, 1 + family.dim, dimensions, &level_set));
    REQUIRE(!nc_put_att_text(file, NC_GLOBAL, "control", strlen(text), text));
    REQUIRE(!nc_put_att_double(file, NC_GLOBAL, "lbfgs_objective_history", NC_DOUBLE, 3, (double[]){3, 2, 1}));
    REQUIRE(!nc_put_att_int(file, NC_GLOBAL, "starcell_format_version", NC_INT, 1, (int[]){2}));
    REQUIRE(!nc_put_att_text(file, NC_GLOBAL, "starcell_family_key", strlen(key), key));
    REQUIRE(!nc_put_att_double(file, NC_GLOBAL, "starcell_family_values", NC_DOUBLE,
                               family.value_count ? (size_t)family.value_count : MEMBERS,
                               family.values ? family.values : MEMBER_VALUES));
    REQUIRE(!nc_enddef(file));
    put_members(file, family, density, true);
    if (!family.lacks_level_set)
        put_members(file, family, level_set, false);
    REQUIRE(!nc_close(file));
}

#endif
