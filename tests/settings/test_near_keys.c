/* What is suggested for an unknown key. */
#include "base/error.h"
#include "settings/keys.h"
#include "settings/synonyms.h"
#include "settings/unknown_key.h"
#include "tests/harness.h"

#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

/* `guess` is NULL if there must be none. */
static void assert_guess(const char *typed, const char *guess)
{
    char expected[256];
    if (guess)
        snprintf(expected, sizeof expected, "\"%s\"; did you mean %s? ", typed, guess);
    else
        snprintf(expected, sizeof expected, "\"%s\". ", typed);
    CU_ASSERT_EQUAL(check_key_path(typed), STARCELL_ERR_ARGUMENT);
    ASSERT_CONTAINS(error_message(), expected);
    ASSERT_CONTAINS(error_message(), "`starcell --help` lists all keys");
}

static void guesses_and_typos_find_their_keys(void)
{
    static const char *const cases[][2] = {
        {"constraints.porosity", "constraints.volume_fraction, which is 1 minus the porosity"},
        {"grid.size", "grid.nb_grid_pts or grid.domain_lengths"},
        {"mesh.resolution", "grid.nb_grid_pts"},
        {"mesh.quality", "grid"},
        {"grid.nb_grid_points", "grid.nb_grid_pts"},
        {"grid.length", "grid.domain_lengths"},
        {"grid.element", "discretization.element"},
        {"material.E", "material.young_modulus"},
        {"material.YoungsModulus", "material.young_modulus"},
        {"material_young_modulus", "material.young_modulus"},
        {"material.poissons-ratio", "material.poisson_ratio"},
        {"materail.nu", "material.poisson_ratio"},
        {"material.void.young_modulus", "material.void_ratio"},
        {"constraints.void_ratio", "material.void_ratio, which is the void's modulus relative to the solid's"},
        {"material.yield_stress", "material.yield_strength"},
        {"constraints.factor_of_safety", "strength.safety_factor"},
        {"target.nu", "target.poisson_ratio"},
        {"target.E1", "target.constants.E1"},
        {"target.maximise", "target.maximize"},
        {"target.modulus", "target.bulk_modulus, target.shear_modulus or target.young_modulus"},
        {"target.volume_fraction", "constraints.volume_fraction or initial_density.volume_fraction"},
        {"young_modulus", "material.young_modulus or target.young_modulus"},
        {"constraint.vol_frac", "constraints.volume_fraction"},
        {"constraints.min_feature", "constraints.minimum_feature"},
        {"constraints.wall_thickness", "constraints.minimum_feature"},
        {"constraints.symetry", "constraints.symmetry"},
        {"optimizer.penal", "material.simp_exponent"},
        {"optimizer.max_iter", "optimizer.max_iterations"},
        {"optimizer.maxiter", "optimizer.max_iterations"},
        {"optimizer.grad_tol", "optimizer.gradient_tolerance"},
        {"optimizer.algorithm", "optimizer.method"},
        {"solver.tolerance", "inner_solver.tolerance"},
        {"solver.maxiter", "inner_solver.max_iterations"},
        {"initial_density.file", "initial_density.source"},
        {"output.filename", "output.file"},
        {"outptu.flie", "output.file"},
        {"compute.gpu", "compute.device"},
        {"target-K", "target.bulk_modulus"},
        {"cg-tol", "inner_solver.tolerance"},
        {"penalty", "material.simp_exponent"},
        {"eta", "regularization.interface_width"}};
    for (size_t c = 0; c < COUNT(cases); c++)
        assert_guess(cases[c][0], cases[c][1]);
}

static void keys_of_another_meaning_are_not_suggested(void)
{
    static const char *const cases[] = {"material.density",
                                        "material.bulk_modulus",
                                        "material.shear_modulus",
                                        "material.name",
                                        "material.model",
                                        "target.weight",
                                        "target.minimize",
                                        "target.constants.nu21",
                                        "target.constants.E4",
                                        "constraints.maximum_feature",
                                        "constraints.stress",
                                        "constraints.overhang",
                                        "constraints.mass",
                                        "optimizer.min_iterations",
                                        "optimizer.move_limit",
                                        "optimizer.step_size",
                                        "optimizer.learning_rate",
                                        "inner_solver.method",
                                        "grid.spacing",
                                        "grid.periodic",
                                        "grid.file",
                                        "output.format",
                                        "output.density",
                                        "output.directory",
                                        "output.vtk",
                                        "compute.threads",
                                        "compute.time",
                                        "boundary_conditions",
                                        "units",
                                        "",
                                        ".",
                                        "grid.?",
                                        "é"};
    for (size_t c = 0; c < COUNT(cases); c++)
        assert_guess(cases[c], NULL);
}

static void every_key_is_found_with_a_letter_doubled(void)
{
    for (const struct key *key = keys; key < keys + key_count; key++) {
        if (key_within(key, "target.constants"))
            continue;
        for (int at = 0; key->path[at]; at++) {
            char typed[128];
            snprintf(typed, sizeof typed, "%.*s%s", at + 1, key->path, key->path + at);
            assert_guess(typed, key->path);
        }
    }
}

static void synonyms_name_keys_that_exist(void)
{
    for (const struct synonyms *row = synonyms; row->path; row++)
        CU_ASSERT_EQUAL(check_key_path(row->path), STARCELL_OK);
}

int main(void)
{
    const struct test tests[] = {TEST(guesses_and_typos_find_their_keys),
                                 TEST(keys_of_another_meaning_are_not_suggested),
                                 TEST(every_key_is_found_with_a_letter_doubled), TEST(synonyms_name_keys_that_exist)};
    return RUN_TESTS("near keys", tests);
}
