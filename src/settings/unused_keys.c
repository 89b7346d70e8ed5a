#include "settings/unused_keys.h"

#include "base/path.h"
#include "base/text.h"
#include "geometry/lattice.h"
#include "settings/keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Keys and sections, as a list that ends with NULL. */
#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define OPTIMIZER_PATHS "optimizer", "inner_solver.adaptive", "output"
#define LBFGS_RULE_PATHS                                                                                               \
    "inner_solver.adaptive.forcing_exponent", "inner_solver.adaptive.stall_shrink",                                    \
        "inner_solver.adaptive.stall_relative_decrease"
#define ADAPTIVE_PATHS                                                                                                 \
    "inner_solver.adaptive.initial_tolerance", "inner_solver.adaptive.minimum_tolerance", LBFGS_RULE_PATHS
#define ELASTIC_TARGET_PATHS                                                                                           \
    "target.bulk_modulus", "target.shear_modulus", "target.young_modulus", "target.poisson_ratio", "target.stiffness", \
        "target.constants"
#define WARM_START "optimizer.trust_region.hessian_warm_start"
/* An entry of a list that names no key unless the condition holds. */
#define ONLY_IF(condition, path) ((condition) ? (path) : "-")

static bool is_within(const struct key *key, const char *const *paths)
{
    while (*paths && !key_within(key, *paths))
        paths++;
    return *paths != NULL;
}

static void remark_except(const struct settings *settings, const char *cause, const char *const *paths,
                          const char *const *used)
{
    struct text names = {0};
    const char *exception = "";
    for (const struct key *key = keys; key < keys + key_count; key++) {
        if (!is_within(key, paths) || is_within(key, used) || !settings_given(settings, key->path) ||
            key_at_default(key, settings))
            continue;
        text_add(&names, "%s%s", names.length ? ", " : "", key->path);
        if (key_within(key, "constraints.symmetry") && settings->constraints.symmetry == SYMMETRY_CUBIC)
            exception = ", except that cubic symmetry chooses where its solves start";
    }
    if (names.length && !names.failed)
        notice("%s does not use %s%s", cause, names.bytes, exception);
    free(names.bytes);
}

static void remark(const struct settings *settings, const char *cause, const char *const *paths)
{
    remark_except(settings, cause, paths, (const char *const[]){NULL});
}

/* A `printable` run also draws random steps, and random starts unless it has one from a file. */
static void remark_on_start(const struct settings *settings, bool printable)
{
    const char *fraction = "initial_density.volume_fraction", *length = "initial_density.correlation_length";
    const char *seed = "initial_density.seed";
    const enum start_kind kind = settings_start_kind(settings);
    if (kind == START_UNIFORM && !printable)
        remark(settings, "a uniform start", PATHS(length, seed));
    else if (kind == START_RANDOM && !printable)
        remark(settings, "an unfiltered random start", PATHS(fraction, length));
    /* A restart control keeps these keys as the record of its first start. */
    else if (kind == START_FILE && !path_has_extension(settings->initial_density.source, ".nc"))
        remark(settings, "a start from a file", printable ? PATHS(fraction, length) : PATHS(fraction, length, seed));
}

static void remark_on_double_well(const struct settings *settings)
{
    if (settings->discretization.density == DESIGN_ELEMENT)
        remark(settings, "a design with one value per voxel", PATHS("regularization.double_well"));
}

void remark_on_missing_stress(const struct settings *settings)
{
    remark(settings, "a run without strength.stress", PATHS("material.yield_strength"));
}

static void remark_on_optimizer(const struct settings *settings)
{
    /* A safety factor without a stress is refused. */
    if (settings->strength.stress.count == 0 && isnan(settings->strength.safety_factor))
        remark_on_missing_stress(settings);
    if (settings->target.maximize == MAXIMIZE_NOTHING)
        remark(settings, "a target that is isotropic itself", PATHS("constraints.isotropic"));
    if (settings_printable(settings)) {
        remark(settings, "a printable run",
               PATHS("optimizer.method", "optimizer.gradient_tolerance", "optimizer.trust_region", ADAPTIVE_PATHS));
        const bool unweighted =
            settings->regularization.weight == 0 || !settings_chosen(settings, "regularization.weight");
        /* A restart control records the width that its run chose. */
        if (unweighted && !path_has_extension(settings->initial_density.source, ".nc"))
            remark(settings, "a printable run without a regularization.weight",
                   PATHS("regularization.interface_width", "regularization.double_well"));
        return;
    }
    remark_on_double_well(settings);
    remark(settings, "a run without constraints.minimum_feature", PATHS("optimizer.attempts"));
    if (settings_method(settings) == METHOD_TRUST_REGION)
        remark(settings, "the trust region", PATHS("optimizer.step_tolerance", LBFGS_RULE_PATHS));
    else
        remark(settings, "L-BFGS", PATHS("optimizer.trust_region"));
    if (!settings->inner_solver.adaptive.enabled)
        remark(settings, "a run with inner_solver.adaptive.enabled = false", PATHS(ADAPTIVE_PATHS));
}

/* For a command that computes the objective and takes no step. `used` exempts keys of the optimiser. */
static void remark_on_objective(const struct settings *settings, const char *command, bool generates_start,
                                const char *const *used)
{
    remark_except(settings, command, PATHS("material.yield_strength", "target.tolerance", "strength", OPTIMIZER_PATHS),
                  used);
    const bool shifts_start = settings_start_kind(settings) == START_FILTERED_RANDOM &&
                              !settings_chosen(settings, "initial_density.volume_fraction");
    const bool sets_start = generates_start && (shifts_start || lattice_name(settings->initial_density.source));
    const bool maximizes = settings->target.maximize != MAXIMIZE_NOTHING;
    /* Under the energy norm a printable cell must also meet the couplings of an isotropic target. */
    const enum target_kind kind = settings_target_kind(settings);
    const bool uses_feature =
        settings->target.norm == NORM_ENERGY && (kind == TARGET_BULK_SHEAR || kind == TARGET_YOUNG_POISSON);
    remark_except(settings, command, PATHS("constraints"),
                  PATHS(ONLY_IF(sets_start || maximizes, "constraints.volume_fraction"),
                        ONLY_IF(maximizes, "constraints.isotropic"), ONLY_IF(maximizes, "constraints.poisson_ratio"),
                        ONLY_IF(uses_feature, "constraints.minimum_gap"),
                        ONLY_IF(uses_feature, "constraints.minimum_feature")));
    remark_on_double_well(settings);
}

/* A conduction target is left out, since it makes homogenize report the conductivity. So are load cases, which
 * are the loads of --fields, and the volume fraction, which a lattice takes. */
static void remark_on_homogenize(const struct settings *settings)
{
    remark_except(settings, "homogenize",
                  PATHS(ELASTIC_TARGET_PATHS,
                        ONLY_IF(settings->target.maximize != MAXIMIZE_CONDUCTIVITY, "target.maximize"), "target.norm",
                        "target.tolerance", "constraints", "strength.safety_factor", "regularization",
                        "initial_density", OPTIMIZER_PATHS),
                  PATHS("constraints.volume_fraction"));
}

void remark_on_unused_keys(const struct settings *settings, const char *command)
{
    if (strcmp(command, "optimize") == 0 || strcmp(command, "family") == 0) {
        remark_on_start(settings, settings_printable(settings));
        remark_on_optimizer(settings);
    } else if (strcmp(command, "evaluate") == 0 || strcmp(command, "starcell_problem_create") == 0) {
        remark_on_start(settings, false);
        /* Only a problem forms one product after another. */
        remark_on_objective(settings, command, true, PATHS(ONLY_IF(strcmp(command, "evaluate") != 0, WARM_START)));
    } else if (strcmp(command, "bench") == 0) {
        /* It has notes of its own on the start and the warm start. */
        remark_on_objective(settings, command, false, PATHS("optimizer.trust_region.hessian_tolerance", WARM_START));
    } else if (strcmp(command, "homogenize") == 0) {
        remark_on_homogenize(settings);
    } else if (strcmp(command, "export") == 0) {
        /* A page judges the design by these. */
        remark_except(settings, command, PATHS("constraints", "regularization", "initial_density", OPTIMIZER_PATHS),
                      PATHS("constraints.volume_fraction", "constraints.isotropic", "constraints.poisson_ratio",
                            "constraints.minimum_feature", "constraints.minimum_gap", "constraints.open_pores"));
    } else if (strcmp(command, "info") == 0) {
        remark_except(settings, command, PATHS(""), PATHS("grid", "compute", "timing.synchronize"));
    }
    if (settings->material.phases.count > 0 && strcmp(command, "info") != 0)
        remark(settings, "a cell with material.phases",
               PATHS("material.young_modulus", "material.poisson_ratio", "material.simp_exponent",
                     "material.conductivity"));
    if (!settings->timing.detailed)
        remark(settings, "a run without timing.detailed", PATHS("timing.synchronize"));
}
