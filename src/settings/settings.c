#include "settings/settings.h"

#include "base/error.h"
#include "settings/keys.h"

#include <math.h>
#include <string.h>
#include <strings.h>

void settings_defaults(struct settings *settings)
{
    memset(settings, 0, sizeof *settings);
    section_set_default("", settings);
}

bool settings_given(const struct settings *settings, const char *key)
{
    for (int k = 0; k < key_count; k++)
        if (settings->origin[k] != ORIGIN_NONE && key_within(&keys[k], key))
            return true;
    return false;
}

bool settings_at_default(const struct settings *settings, const char *path)
{
    for (int k = 0; k < key_count; k++)
        if (key_within(&keys[k], path) && !key_at_default(&keys[k], settings))
            return false;
    return true;
}

bool settings_chosen(const struct settings *settings, const char *path)
{
    for (int k = 0; k < key_count; k++)
        if (settings->origin[k] == ORIGIN_ASSIGNMENT && key_within(&keys[k], path))
            return true;
    return !settings_at_default(settings, path);
}

enum key_origin settings_origin(const struct settings *settings, const char *key)
{
    return settings->origin[key_find(key) - keys];
}

static int check_matrix_size(const char *name, int size, int dim, int wanted)
{
    if (size > 1 && size != wanted)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s is a %d x %d matrix, but the grid (grid.nb_grid_pts) has %d axes and needs %d x %d", name, size,
                    size, dim, wanted, wanted);
    return STARCELL_OK;
}

static int check_dimension(const struct settings *settings, int dim)
{
    const int lengths = settings->grid.domain_lengths.count;
    if (lengths != 0 && lengths != dim)
        return fail(STARCELL_ERR_ARGUMENT,
                    "grid.domain_lengths has %d entries, but the grid (grid.nb_grid_pts) has %d axes; give one length "
                    "per axis",
                    lengths, dim);
    const struct load_cases *cases = &settings->target.load_cases;
    if (cases->count != 0 && cases->dim != dim)
        return fail(STARCELL_ERR_ARGUMENT,
                    "target.load_cases holds %d x %d tensors, but the grid (grid.nb_grid_pts) has %d axes and needs "
                    "%d x %d",
                    cases->dim, cases->dim, dim, dim, dim);
    TRY(check_matrix_size("strength.stress", settings->strength.stress.dim, dim, dim));
    TRY(check_matrix_size("target.stiffness", settings->target.stiffness.size, dim, strain_count(dim)));
    TRY(check_matrix_size("target.conductivity", settings->target.conductivity.size, dim, dim));
    if (settings->material.plane == PLANE_STRESS && dim != 2)
        return fail(STARCELL_ERR_ARGUMENT,
                    "material.plane is \"stress\", but the grid (grid.nb_grid_pts) has 3 axes; it applies in 2D only");
    return STARCELL_OK;
}

int settings_grid(const struct settings *settings, struct grid *grid)
{
    const struct axis_points *points = &settings->grid.nb_grid_pts;
    const struct axis_lengths *lengths = &settings->grid.domain_lengths;
    TRY(check_dimension(settings, points->count));
    *grid = (struct grid){points->count, {1, 1, 1}, {1, 1, 1}, false};
    for (int axis = 0; axis < points->count; axis++)
        grid->n[axis] = points->at[axis];
    for (int axis = 0; axis < lengths->count; axis++)
        grid->length[axis] = lengths->at[axis];
    return STARCELL_OK;
}

void settings_set_grid(struct settings *settings, const struct grid *grid)
{
    struct axis_points points = {.count = grid->dim};
    struct axis_lengths lengths = {.count = grid->dim};
    bool unit_cell = true;
    for (int axis = 0; axis < grid->dim; axis++) {
        points.at[axis] = grid->n[axis];
        lengths.at[axis] = grid->length[axis];
        unit_cell = unit_cell && grid->length[axis] == 1;
    }
    settings->grid.nb_grid_pts = points;
    settings->origin[key_find("grid.nb_grid_pts") - keys] = ORIGIN_FILE;
    if (unit_cell && settings->grid.domain_lengths.count == 0)
        return; /* null says the same */
    settings->grid.domain_lengths = lengths;
    settings->origin[key_find("grid.domain_lengths") - keys] = ORIGIN_FILE;
}

static int check_poisson(const struct settings *settings, const char *key, double poisson)
{
    if (poisson >= 0.5 && settings->material.plane != PLANE_STRESS)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s is %g; it must be a number in (-1, 0.5), or below 1 in 2D with material.plane = \"stress\"",
                    key, poisson);
    return STARCELL_OK;
}

static int check_young_poisson(const struct settings *settings)
{
    const double young = settings->target.young_modulus;
    const double poisson = settings->target.poisson_ratio;
    if (!isnan(young) && isnan(poisson))
        return fail(STARCELL_ERR_ARGUMENT, "target.young_modulus is %g, but target.poisson_ratio is missing; give both",
                    young);
    if (isnan(young) && !isnan(poisson))
        return fail(STARCELL_ERR_ARGUMENT, "target.poisson_ratio is %g, but target.young_modulus is missing; give both",
                    poisson);
    return check_poisson(settings, "target.poisson_ratio", poisson);
}

static int check_constants(const struct settings *settings, int dim)
{
    const char *needed = dim == 2 ? "E1, E2, G12 and nu12" : "E1, E2, E3, G12, G13, G23, nu12, nu13 and nu23";
    for (const struct key *key = keys; key < keys + key_count; key++) {
        const bool wanted = dim == 3 || !strchr(key->path, '3');
        if (key_within(key, "target.constants") && key_is_null(key, settings) == wanted)
            return fail(STARCELL_ERR_ARGUMENT, "%s is %s, but the grid (grid.nb_grid_pts) has %d axes and takes %s",
                        key->path, wanted ? "missing" : "given", dim, needed);
    }
    return STARCELL_OK;
}

static int check_maximize(const struct settings *settings)
{
    const double poisson = settings->constraints.poisson_ratio;
    TRY(check_poisson(settings, "constraints.poisson_ratio", poisson));
    if (settings->target.maximize == MAXIMIZE_AUXETICITY && !isnan(poisson))
        return fail(STARCELL_ERR_ARGUMENT,
                    "target.maximize is \"auxeticity\", but constraints.poisson_ratio prescribes it as %g; remove that "
                    "key, or maximize \"young_modulus\"",
                    poisson);
    if (interval_is_free(settings->constraints.volume_fraction) &&
        (isnan(poisson) || settings->target.maximize == MAXIMIZE_STRENGTH))
        return fail(STARCELL_ERR_ARGUMENT, "target.maximize needs constraints.volume_fraction, the share of the cell "
                                           "that may be solid, such as 0.3");
    if (settings->target.maximize == MAXIMIZE_CONDUCTIVITY && settings->target.conductivity.size > 0)
        return fail(STARCELL_ERR_ARGUMENT,
                    "target.maximize is \"conductivity\", but target.conductivity prescribes it; remove one of them");
    return STARCELL_OK;
}

static int check_target(const struct settings *settings, int dim)
{
    switch (settings_target_kind(settings)) {
    case TARGET_YOUNG_POISSON:
        return check_young_poisson(settings);
    case TARGET_CONSTANTS:
        return check_constants(settings, dim);
    case TARGET_MAXIMIZE:
        return check_maximize(settings);
    default:
        return STARCELL_OK;
    }
}

static int fail_without_stress(const char *needing, int dim)
{
    return fail(
        STARCELL_ERR_ARGUMENT,
        "%s needs strength.stress, the mean stress that the cell must bear, such as %s for a compression along %c",
        needing, dim == 2 ? "[[0,0],[0,-1]]" : "[[0,0,0],[0,0,0],[0,0,-1]]", "xyz"[dim - 1]);
}

int settings_check_strength_goal(const struct settings *settings, int dim)
{
    const bool maximizes = settings->target.maximize == MAXIMIZE_STRENGTH;
    const bool has_factor = !isnan(settings->strength.safety_factor);
    if ((maximizes || has_factor) && settings->strength.stress.count == 0)
        return fail_without_stress(maximizes ? "target.maximize = \"strength\"" : "strength.safety_factor", dim);
    if (has_factor && isnan(settings->material.yield_strength))
        return fail(STARCELL_ERR_ARGUMENT, "strength.safety_factor needs material.yield_strength, the stress at which "
                                           "the solid yields, in the units of strength.stress");
    return STARCELL_OK;
}

int settings_check(const struct settings *settings, const struct grid *grid)
{
    TRY(check_dimension(settings, grid->dim));
    TRY(check_target(settings, grid->dim));
    if (settings->strength.buckling && settings->strength.stress.count == 0)
        return fail_without_stress("strength.buckling", grid->dim);
    if (settings->target.norm != NORM_STRESS && settings->target.maximize != MAXIMIZE_NOTHING &&
        settings->target.conductivity.size == 0)
        notice("target.norm has no effect on target.maximize");
    const struct key *preconditioner = key_find("inner_solver.preconditioner");
    if (!key_at_default(preconditioner, settings))
        notice("inner_solver.preconditioner is \"%s\"; starcell runs multigrid in its place, with the same results",
               preconditioner->choices[settings->inner_solver.preconditioner]);
    return STARCELL_OK;
}

enum target_kind settings_target_kind(const struct settings *settings)
{
    enum target_kind kind = TARGET_NONE;
    for (const struct key *key = keys; key < keys + key_count; key++) {
        enum target_kind own = TARGET_NONE;
        if (key_target_kind(key, &own) && !key_is_null(key, settings))
            kind = own;
    }
    return kind;
}

bool settings_printable(const struct settings *settings)
{
    return !isnan(settings->constraints.minimum_feature) || !isnan(settings->constraints.minimum_gap) ||
           settings->target.maximize != MAXIMIZE_NOTHING || !isnan(settings->strength.safety_factor);
}

enum optimizer_method settings_method(const struct settings *settings)
{
    if (settings->optimizer.method == METHOD_AUTOMATIC && !settings_at_default(settings, "optimizer.trust_region"))
        return METHOD_TRUST_REGION;
    return settings->optimizer.method;
}

enum start_kind settings_start_kind(const struct settings *settings)
{
    const char *source = settings->initial_density.source;
    if (strcasecmp(source, "uniform") == 0)
        return START_UNIFORM;
    if (strcasecmp(source, "random") == 0)
        return START_RANDOM;
    return strcasecmp(source, "filtered_random") == 0 ? START_FILTERED_RANDOM : START_FILE;
}
