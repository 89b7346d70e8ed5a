#include "settings/unused_keys.h"

#include "base/path.h"
#include "base/text.h"
#include "settings/keys.h"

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

static bool is_changed_within(const struct key *key, const struct settings *settings, const char *const *paths)
{
    while (*paths && !key_within(key, *paths))
        paths++;
    return *paths && settings_given(settings, key->path) && !key_at_default(key, settings);
}

static void remark(const struct settings *settings, const char *cause, const char *const *paths)
{
    struct text names = {0};
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (is_changed_within(key, settings, paths))
            text_add(&names, "%s%s", names.length ? ", " : "", key->path);
    if (names.length && !names.failed)
        notice("%s does not use %s", cause, names.bytes);
    free(names.bytes);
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

static void remark_on_optimizer(const struct settings *settings)
{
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
    if (settings_method(settings) == METHOD_TRUST_REGION)
        remark(settings, "the trust region", PATHS("optimizer.step_tolerance", LBFGS_RULE_PATHS));
    else
        remark(settings, "L-BFGS", PATHS("optimizer.trust_region"));
    if (!settings->inner_solver.adaptive.enabled)
        remark(settings, "a run with inner_solver.adaptive.enabled = false", PATHS(ADAPTIVE_PATHS));
}

static void remark_on_constraints(const struct settings *settings, const char *command)
{
    remark(settings, command,
           PATHS("constraints.symmetry", "constraints.solid", "constraints.void", "constraints.minimum_feature",
                 "constraints.open_pores"));
    if (settings->target.maximize == MAXIMIZE_NOTHING && settings_start_kind(settings) != START_FILTERED_RANDOM)
        remark(settings, command, PATHS("constraints.volume_fraction"));
}

/* A conduction target is left out, since it makes homogenize report the conductivity. So are load cases, which
 * are the loads of --fields. */
static void remark_on_homogenize(const struct settings *settings)
{
    remark(settings, "homogenize",
           PATHS("target.bulk_modulus", "target.shear_modulus", "target.young_modulus", "target.poisson_ratio",
                 "target.stiffness", "target.constants", "target.norm", "target.tolerance", "constraints",
                 "regularization", "initial_density", OPTIMIZER_PATHS));
}

void remark_on_unused_keys(const struct settings *settings, const char *command)
{
    if (strcmp(command, "optimize") == 0) {
        remark_on_start(settings, settings_printable(settings));
        remark_on_optimizer(settings);
    } else if (strcmp(command, "evaluate") == 0 || strcmp(command, "starcell_problem_create") == 0) {
        remark_on_start(settings, false);
        remark(settings, command, PATHS(OPTIMIZER_PATHS));
        remark_on_constraints(settings, command);
    } else if (strcmp(command, "homogenize") == 0) {
        remark_on_homogenize(settings);
    } else if (strcmp(command, "export") == 0) {
        remark(settings, command, PATHS("constraints", "initial_density", OPTIMIZER_PATHS));
    }
    if (!settings->timing.detailed)
        remark(settings, "a run without timing.detailed", PATHS("timing.synchronize"));
}
