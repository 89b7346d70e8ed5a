/* The bounds that keep every cell from a target. */
#include "physics/bounds.h"
#include "settings/reach.h"
#include "tests/host_fields.h"

static bool out_of_reach;

static const char *explanation(const struct settings *settings)
{
    static char text[ERROR_MESSAGE_SIZE];
    text[0] = '\0';
    notice_set_handler(keep_notice, text);
    out_of_reach = explain_unreachable_target(plan_of(settings));
    notice_set_handler(NULL, NULL);
    return text;
}

static void moduli_and_load_cases_beyond_any_cell_are_explained(void)
{
    struct settings *settings = settings_on(&(struct grid){3, {4, 4, 4}, {1, 1, 1}, false});
    CU_ASSERT_STRING_EQUAL(explanation(settings), "");
    settings->target.bulk_modulus = 0.9;
    ASSERT_CONTAINS(explanation(settings), "bulk modulus, 0.9, lies above the Hashin-Shtrikman");
    settings->target.shear_modulus = 1e-5;
    ASSERT_CONTAINS(explanation(settings), "shear modulus, 1e-05, lies below");
    settings = SETTINGS(2, "target.load_cases",
                        "[{\"strain\": [[1,0.5],[0.5,0]], \"stress\": [[3,0],[0,4]], \"weight\": 2},"
                        " {\"strain\": [[0,0],[0,1]], \"stress\": [[0,0],[0,0]]}]");
    ASSERT_CONTAINS(explanation(settings), "target.load_cases[0]");
}

static void unreachable_targets_are_explained(void)
{
    CU_ASSERT_STRING_EQUAL(explanation(SETTINGS(3, "constraints.volume_fraction", "0.3")), "");
    ASSERT_CONTAINS(explanation(SETTINGS(3, "constraints.volume_fraction", "0.25", "target.bulk_modulus", "0.11696",
                                         "material.void_ratio", "0")),
                    "raise constraints.volume_fraction above 0.300");
    ASSERT_CONTAINS(explanation(SETTINGS(2, "target.stiffness", "[[1.5,null,null],[null,null,null],[null,null,null]]")),
                    "Voigt");
    CU_ASSERT_STRING_EQUAL(
        explanation(SETTINGS(2, "target.stiffness", "[[1.3,null,null],[null,null,null],[null,null,null]]")), "");
    ASSERT_CONTAINS(explanation(SETTINGS(2, "target.conductivity", "0.4", "constraints.volume_fraction", "0.5")),
                    "mean conductivity");
    ASSERT_CONTAINS(explanation(SETTINGS(2, "target.conductivity", "0.1", "target.bulk_modulus", "0.1")),
                    "cross-property");
    CU_ASSERT_STRING_EQUAL(explanation(SETTINGS(2, "target.conductivity", "0.2", "target.bulk_modulus", "0.1")), "");
}

static const char *on_sheet(const char *young_modulus)
{
    return explanation(SETTINGS(2, "grid.domain_lengths", "[20,20]", "constraints.minimum_feature", "1",
                                "material.plane", "stress", "material.young_modulus", "3200", "material.void_ratio",
                                "1e-6", "target.poisson_ratio", "-0.7", "target.young_modulus", young_modulus));
}

static void a_slip_in_the_units_is_explained(void)
{
    ASSERT_CONTAINS(on_sheet("0.2"), "the same units");
    ASSERT_CONTAINS(on_sheet("2e8"), "the units of material.young_modulus");
    CU_ASSERT_STRING_EQUAL(on_sheet("50"), "");
    for (int dim = 2; dim <= 3; dim++) {
        struct settings *settings = SETTINGS(dim, "constraints.minimum_feature", "0.03", "material.void_ratio", "1e-6",
                                             "target.young_modulus", "0.02", "target.poisson_ratio", "-0.5");
        CU_ASSERT_STRING_EQUAL(explanation(settings), "");
        settings->material.young_modulus = 1000;
        ASSERT_CONTAINS(explanation(settings), "the same units");
    }
    ASSERT_CONTAINS(explanation(SETTINGS(2, "constraints.minimum_feature", "0.03", "material.void_ratio", "1e-6",
                                         "target.conductivity", "2e-4")),
                    "material.conductivity is 1");
}

static void the_least_peak_is_that_of_the_mean_stress(void)
{
    const struct material solid = {.dim = 3}, sheet = {.dim = 2, .plane = PLANE_STRESS}, prism = {.dim = 2};
    ASSERT_CLOSE(least_peak_stress(&solid, (double[MAX_STRAINS]){0, 0, -50}, 0.4), 125, 1e-14);
    ASSERT_CLOSE(least_peak_stress(&solid, (double[MAX_STRAINS]){7, 7, 7, 1, 2, 2}, 0.5), 2 * sqrt(27), 1e-14);
    ASSERT_CLOSE(least_peak_stress(&sheet, (double[MAX_STRAINS]){1, 0.5}, 0.8), sqrt(0.75) / 0.8, 1e-14);
    ASSERT_CLOSE(least_peak_stress(&sheet, (double[MAX_STRAINS]){0, 0, 2}, 1), sqrt(12), 1e-14);
    ASSERT_CLOSE(least_peak_stress(&prism, (double[MAX_STRAINS]){3, 1, 1}, 0.5), 2 * sqrt(6), 1e-14);
}

#define TITANIUM                                                                                                       \
    "material", "{\"young_modulus\": 114000, \"poisson_ratio\": 0.34, \"yield_strength\": 880, \"void_ratio\": 1e-6}"
#define ALONG_Z "[[0,0,0],[0,0,0],[0,0,-50]]"

static struct settings *implant(const char *young_modulus, const char *factor)
{
    return SETTINGS(3, TITANIUM, "target.young_modulus", young_modulus, "target.poisson_ratio", "0.3",
                    "constraints.volume_fraction", "[0, 0.4]", "strength.stress", ALONG_Z, "strength.safety_factor",
                    factor);
}

/* At 3000 MPa struts bear 50 sqrt(114000 / 3000 / 0.4) = 487.3, and walls at least that over sqrt(1.32). */
static void a_safety_factor_is_held_against_the_strain_energy(void)
{
    CU_ASSERT_STRING_EQUAL(explanation(implant("10000", "1.1")), "");
    CU_ASSERT_STRING_EQUAL(explanation(implant("3000", "1.8")), "");
    CU_ASSERT_STRING_EQUAL(explanation(implant("3000", "null")), "");
    const char *text = explanation(implant("3000", "2"));
    ASSERT_CONTAINS(text, "leaves no room for any stress concentration: it allows a peak stress of 440,");
    ASSERT_CONTAINS(text, "bear 487.3, which is a factor of 1.81.");
    CU_ASSERT_FALSE(out_of_reach);
    text = explanation(implant("3000", "2.1"));
    ASSERT_CONTAINS(text, "2.1 is ruled out");
    ASSERT_CONTAINS(text, "stress of 424.2, and 487.3 in struts. No such cell has a factor above 2.07; make the target "
                          "stiffer, raise constraints.volume_fraction, or lower");
    CU_ASSERT(out_of_reach);

    /* In shear, 50 sqrt(114000 * 2.6 / 3000 / 0.4). */
    struct settings *settings = implant("3000", "2");
    REQUIRE_OK(control_set(settings, "strength.stress", "[" ALONG_Z ", [[0,50,0],[50,0,0],[0,0,0]]]"));
    ASSERT_CONTAINS(explanation(settings), "under strength.stress[1] that");
    ASSERT_CONTAINS(explanation(settings), "785.8 in struts");
    settings->material.void_ratio = 0.01;
    CU_ASSERT_STRING_EQUAL(explanation(settings), "");
}

static void without_a_whole_stiffness_the_mean_stress_bounds_the_factor(void)
{
    struct settings *settings = implant("3000", "7.1");
    REQUIRE_OK(control_set(settings, "target.maximize", "young_modulus"));
    ASSERT_CONTAINS(explanation(settings), "stress of 125. No cell has a factor above 7.04; raise constraints.volume");
    CU_ASSERT(out_of_reach);
    settings->strength.safety_factor = 7;
    CU_ASSERT_STRING_EQUAL(explanation(settings), "");

    settings =
        SETTINGS(2, TITANIUM, "material.plane", "stress", "strength.stress", "[[440,0],[0,0]]", "target.stiffness",
                 "[[3000,null,null],[null,null,null],[null,null,null]]", "strength.safety_factor", "2");
    CU_ASSERT_STRING_EQUAL(explanation(settings), "");
    settings->strength.safety_factor = 2.01;
    ASSERT_CONTAINS(explanation(settings), "No cell has a factor above 2; lower the load");
}

int main(void)
{
    const struct test tests[] = {TEST(moduli_and_load_cases_beyond_any_cell_are_explained),
                                 TEST(unreachable_targets_are_explained),
                                 TEST(a_slip_in_the_units_is_explained),
                                 TEST(the_least_peak_is_that_of_the_mean_stress),
                                 TEST(a_safety_factor_is_held_against_the_strain_energy),
                                 TEST(without_a_whole_stiffness_the_mean_stress_bounds_the_factor)};
    return RUN_TESTS("reach", tests);
}
