/* Homogenising a caller's array. The Python module's tests compare every type and option with the program. */
#include "tests/harness.h"

#include <starcell.h>

enum { NX = 8, NY = 4 };

static starcell_settings *layer_settings(void)
{
    starcell_settings *settings = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, NULL));
    REQUIRE_OK(starcell_settings_set(settings, "material", "{\"void_ratio\": 0.1, \"poisson_ratio\": 0}"));
    REQUIRE_OK(starcell_settings_set(settings, "inner_solver.tolerance", "1e-10"));
    return settings;
}

static void layers_give_their_means_under_any_strides(void)
{
    const float cell[NX][NY] = {{1, 1, 1, 1}, {1, 1, 1, 1}};
    const ptrdiff_t item = sizeof(float), row = sizeof cell[0];
    const struct {
        struct starcell_array array;
        const char *across, *along;
    } cases[] = {{{cell, "f4", 2, {NX, NY}, {row, item}}, "stiffness.0.0", "stiffness.1.1"},
                 {{cell[NX - 1], "f4", 2, {NY, NX}, {item, -row}}, "stiffness.1.1", "stiffness.0.0"},
                 {{cell, "f4", 3, {3, NY, NX}, {0, item, row}}, "stiffness.2.2", "stiffness.0.0"}};
    starcell_settings *settings = layer_settings();
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        starcell_report *report = NULL;
        REQUIRE_OK(starcell_homogenize_array(settings, &cases[c].array, &report));
        ASSERT_CLOSE(starcell_report_number(report, cases[c].across), 1 / (0.25 + 0.75 / 0.1), 1e-9);
        ASSERT_CLOSE(starcell_report_number(report, cases[c].along), 0.25 + 0.75 * 0.1, 1e-9);
        starcell_report_destroy(report);
    }
    starcell_settings_destroy(settings);
}

static void bad_arrays_are_refused(void)
{
    const unsigned char cell[2][2] = {{0, 1}, {255, 0}};
    const struct {
        struct starcell_array array;
        const char *cause;
    } cases[] = {{{NULL, "u1", 2, {2, 2}, {2, 1}}, "values is NULL"},
                 {{cell, NULL, 2, {2, 2}, {2, 1}}, "type is NULL"},
                 {{cell, "c8", 2, {2, 2}, {2, 1}}, "the data type \"c8\""},
                 {{cell, "u1 ", 2, {2, 2}, {2, 1}}, "the data type \"u1 \""},
                 {{cell, "u1", 4, {2, 2}, {2, 1}}, "4 axes"},
                 {{cell, "u1", 2, {2, 65537}, {2, 0}}, "2 to 65536 points"},
                 {{cell, "u1", 2, {2, 2}, {2, 1}}, "value [1, 0] of the array is 255; it must be in [0, 1]"}};
    starcell_settings *settings = layer_settings();
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        CU_ASSERT_EQUAL(starcell_homogenize_array(settings, &cases[c].array, NULL), STARCELL_ERR_ARGUMENT);
        ASSERT_CONTAINS(starcell_error_message(), cases[c].cause);
    }
    CU_ASSERT_EQUAL(starcell_homogenize_array(settings, NULL, NULL), STARCELL_ERR_ARGUMENT);
    ASSERT_CONTAINS(starcell_error_message(), "design is NULL");
    starcell_settings_destroy(settings);
}

int main(void)
{
    const struct test tests[] = {TEST(layers_give_their_means_under_any_strides), TEST(bad_arrays_are_refused)};
    return RUN_TESTS("array", tests);
}
