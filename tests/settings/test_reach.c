/* The bounds that keep every cell from a target. */
#include "settings/reach.h"
#include "tests/host_fields.h"

static const char *explanation(const struct settings *settings)
{
    static char text[ERROR_MESSAGE_SIZE];
    text[0] = '\0';
    notice_set_handler(keep_notice, text);
    explain_unreachable_target(plan_of(settings));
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

int main(void)
{
    const struct test tests[] = {TEST(moduli_and_load_cases_beyond_any_cell_are_explained),
                                 TEST(unreachable_targets_are_explained), TEST(a_slip_in_the_units_is_explained)};
    return RUN_TESTS("reach", tests);
}
