/* The keys of the strength analysis, from their text to the plan. */
#include "io/result/recorded.h"
#include "settings/control.h"
#include "settings/key_json.h"
#include "settings/resolve.h"
#include "tests/io/support.h"
#include "tests/settings/control_file.h"

#include <math.h>
#include <stdlib.h>

#define SOLID "\"young_modulus\": 1, \"poisson_ratio\": 0.3"

static struct settings settings;
static struct plan plan;

static void read_toml(const char *text)
{
    settings_defaults(&settings);
    REQUIRE_OK(apply_control_file(&settings, write_string("control.toml", text)));
}

static int resolve(void)
{
    struct grid grid;
    TRY(settings_grid(&settings, &grid));
    TRY(settings_check(&settings, &grid));
    plan_resolve(&plan, &settings, &grid);
    return STARCELL_OK;
}

static void assert_stress(int index, const double expected[MAX_STRAINS])
{
    for (int a = 0; a < MAX_STRAINS; a++)
        ASSERT_CLOSE(plan.target.loading.stresses.at[index][a], expected[a], 0);
}

static void nothing_is_asked_by_default(void)
{
    read_toml("grid.nb_grid_pts = [8, 8]");
    REQUIRE_OK(resolve());
    CU_ASSERT(plan.target.loading.stresses.count == 0 && !plan.target.loading.buckling);
    CU_ASSERT(isnan(plan.target.loading.safety_factor) && isnan(plan.material.yield_strength));
    char *text = NULL;
    REQUIRE_OK(control_format(&settings, &text));
    CU_ASSERT_PTR_NULL(strstr(text, "strength"));
    free(text);
}

static void stresses_reach_the_plan_in_voigt_order(void)
{
    read_toml("material.yield_strength = 880\n[strength]\nstress = [[1, 6, 5], [6, 2, 4], [5, 4, -3]]\n"
              "buckling = true\nsafety_factor = 1.1\n");
    CU_ASSERT(settings_printable(&settings));
    REQUIRE_OK(resolve());
    const struct loading *loading = &plan.target.loading;
    CU_ASSERT(loading->stresses.count == 1 && loading->stresses.dim == 3 && loading->buckling);
    CU_ASSERT(loading->safety_factor == 1.1 && plan.material.yield_strength == 880);
    assert_stress(0, (double[MAX_STRAINS]){1, 2, -3, 4, 5, 6});

    /* Two matrices of two rows have the outline of one matrix. */
    read_toml("grid.nb_grid_pts = [8, 8]\nstrength.stress = [[[1, 3], [3, 2]], [[0, 0], [0, -0.5]]]");
    CU_ASSERT_FALSE(settings_printable(&settings));
    REQUIRE_OK(resolve());
    CU_ASSERT(loading->stresses.count == 2 && loading->stresses.dim == 2);
    assert_stress(0, (double[MAX_STRAINS]){1, 2, 3});
    assert_stress(1, (double[MAX_STRAINS]){0, -0.5, 0});
}

static void written_controls_and_records_keep_them(void)
{
    static const char *const stresses[] = {"[[1,6,5],[6,2,4],[5,4,0.1]]", "[[[1,0,0],[0,0,0],[0,0,0]]]",
                                           "[[[1,6,5],[6,2,4],[5,4,0.1]], [[0,0,0],[0,0,1e-7],[0,1e-7,0]]]"};
    for (int s = 0; s < COUNT_OF(stresses); s++) {
        read_toml("material.yield_strength = 880\nstrength = {buckling = true, safety_factor = 2}");
        REQUIRE_OK(control_set(&settings, "strength.stress", stresses[s]));
        const struct mean_stresses given = settings.strength.stress;
        char *text = NULL;
        REQUIRE_OK(control_format_portable(&settings, &text));
        for (int is_record = 0; is_record < 2; is_record++) {
            settings_defaults(&settings);
            REQUIRE_OK(is_record ? recorded_from_control(&settings, text) : control_read_text(&settings, text, "it"));
            REQUIRE_OK(resolve());
            CU_ASSERT_EQUAL(plan.target.loading.stresses.count, s == 2 ? 2 : 1);
            for (int load = 0; load < given.count; load++)
                assert_stress(load, given.at[load]);
            CU_ASSERT(plan.target.loading.buckling && plan.target.loading.safety_factor == 2);
            CU_ASSERT(plan.material.yield_strength == 880);
        }
        free(text);
    }
}

static int set_stresses(int count)
{
    struct text list = {0};
    char *text = NULL;
    for (int s = 0; s < count; s++)
        text_add(&list, "%s[[%d,0],[0,0]]%s", s ? "," : "[", s + 1, s + 1 == count ? "]" : "");
    TRY(text_finish(&list, &text));
    const int status = control_set(&settings, "strength.stress", text);
    free(text);
    return status;
}

static void bad_values_are_refused_with_their_cause(void)
{
    static const char *const cases[][3] = {
        {"strength.stress", "[[1,2],[3,4]]", "has 2 in row 1, column 2, but 3 in row 2, column 1; it must be symm"},
        {"strength.stress", "[[0,0],[0,0]]", "strength.stress is zero"},
        {"strength.stress", "[[[1,0],[0,0]], [[0,0],[0,0]]]", "strength.stress[1] is zero"},
        {"strength.stress", "[[[1,0],[0,0]], [[1,0,0],[0,0,0],[0,0,0]]]", "2 x 2, like the first stress"},
        {"strength.stress", "[]", "a list of 1 to 64 such matrices"},
        {"strength.stress", "-50", "a symmetric 2 x 2 or 3 x 3 matrix"},
        {"strength.stress", "[0,0,-50,0,0,0]", "matrix of numbers, as a list of rows"},
        {"strength.stress", "[[1,null],[null,1]]", "matrix of numbers"},
        {"strength.stress", "[[1,0],[0]]", "matrix of numbers"},
        {"strength.stress", "[[1e99,0],[0,1]]", "between 1e-50 and 1e50"},
        {"strength.stress", "[[1e999,0],[0,1]]", "overflow"},
        {"strength.safety_factor", "0", "a number > 0"},
        {"material.yield_strength", "-880", "a number > 0"},
        {"material.phases", "[{\"label\": 1, " SOLID ", \"yield_strength\": 0}]", "[0].yield_strength is 0"}};
    settings_defaults(&settings);
    for (int c = 0; c < COUNT_OF(cases); c++)
        ASSERT_FAILS(control_set(&settings, cases[c][0], cases[c][1]), STARCELL_ERR_ARGUMENT, cases[c][2]);
    CU_ASSERT(apply_control_file(&settings, write_string("nan.toml", "strength.stress = [[nan, 0], [0, 1]]")) != 0);
    ASSERT_CONTAINS(error_message(), "must be finite");
    ASSERT_FAILS(set_stresses(MAX_STRESSES + 1), STARCELL_ERR_ARGUMENT, "lists 65 stresses; it may have at most 64");
    CU_ASSERT(settings_at_default(&settings, ""));
    REQUIRE_OK(set_stresses(MAX_STRESSES));
    CU_ASSERT(settings.strength.stress.at[MAX_STRESSES - 1][0] == MAX_STRESSES);
    ASSERT_FAILS(resolve(), STARCELL_ERR_ARGUMENT, "strength.stress is a 2 x 2 matrix, but the grid");
}

static void phases_without_a_yield_strength_take_the_materials(void)
{
    read_toml("grid.nb_grid_pts = [8, 8]\nstrength.stress = [[1, 0], [0, 0]]");
    REQUIRE_OK(control_set(&settings, "material.phases",
                           "[{\"label\": 0, \"young_modulus\": 0}, {\"label\": 1, " SOLID ", \"yield_strength\": 5},"
                           " {\"label\": 2, " SOLID "}]"));
    const char *note = watch_notices();
    settings_choose_yield(&settings);
    ASSERT_CONTAINS(note, "material.phases[1] has a yield_strength, but material.phases[2] has none");
    CU_ASSERT(isnan(settings.material.phases.at[2].yield_strength));

    note = watch_notices();
    REQUIRE_OK(control_set(&settings, "material.yield_strength", "7"));
    settings_choose_yield(&settings);
    CU_ASSERT_STRING_EQUAL(note, "");
    notice_set_handler(NULL, NULL);
    REQUIRE_OK(resolve());
    const struct phase_material *phases = plan.material.phases->at;
    CU_ASSERT(isnan(phases[0].yield_strength) && phases[1].yield_strength == 5 && phases[2].yield_strength == 7);
}

static void a_maximum_of_strength_takes_the_constraints_of_any_other(void)
{
    read_toml("grid.nb_grid_pts = [8, 8]\nstrength.stress = [[1, 0], [0, 0.5]]\ntarget.maximize = 'strength'\n"
              "constraints = {volume_fraction = 0.8, poisson_ratio = 0.2}");
    REQUIRE_OK(resolve());
    REQUIRE_OK(settings_check_strength_goal(&settings, 2));
    CU_ASSERT(plan.target.maximum.quantity == MAXIMIZE_STRENGTH && plan.target.maximum.isotropic);
    REQUIRE_OK(control_set(&settings, "constraints.volume_fraction", "null"));
    ASSERT_FAILS(resolve(), STARCELL_ERR_ARGUMENT, "needs constraints.volume_fraction");
}

int main(void)
{
    const struct test tests[] = {TEST(nothing_is_asked_by_default),
                                 TEST(stresses_reach_the_plan_in_voigt_order),
                                 TEST(written_controls_and_records_keep_them),
                                 TEST(bad_values_are_refused_with_their_cause),
                                 TEST(phases_without_a_yield_strength_take_the_materials),
                                 TEST(a_maximum_of_strength_takes_the_constraints_of_any_other)};
    return RUN_TESTS("strength keys", tests);
}
