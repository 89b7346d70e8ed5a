/* The report of a strength analysis, from results that are made up. */
#include "commands/export.h"
#include "commands/strength_report.h"
#include "tests/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct plan plan;
static struct strength strength;
static json_t *report;

/* Load 0 yields at 4 and buckles at 3 in a long wave. Load 1 yields at 2 and buckles at 5. */
static void start(bool buckling)
{
    const struct grid grid = {2, {32, 16, 1}, {2, 1, 1}, false};
    plan = (struct plan){.grid = grid,
                         .material.yield_strength = 12,
                         .target.loading = {{2, 2, {{-1, 0, 0}, {1, 2, 3}}}, buckling, NAN, NAN}};
    strength = (struct strength){.count = 2, .peak_grid = {2, {64, 32, 1}, {2, 1, 1}, false}, .buckling_grid = grid};
    strength.at[0] = (struct load_strength){
        .peak = {3, 2, {0.5, 0.25}, false},
        .uncertainty = 0.01,
        .yield_factor = 4,
        .buckling = {.factor = 3, .ceiling = 40, .uncertainty = NAN, .long_wave = true, .direction = {0.6, 0.8}}};
    strength.at[1] = (struct load_strength){.peak = {6, 4, {1.5, 0.75}, false},
                                            .uncertainty = 0.02,
                                            .yield_factor = 2,
                                            .buckling = {.factor = 5,
                                                         .ceiling = 20,
                                                         .uncertainty = 0.03,
                                                         .wave = {{1, 0}},
                                                         .wave_count = 2,
                                                         .waves = {{{0, 0}}, {{1, 0}}}}};
}

static const json_t *top(void)
{
    json_decref(report);
    report = strength_report(&plan, &strength);
    REQUIRE(json_object_size(report) == 1);
    return json_object_get(report, "strength");
}

static const json_t *load(size_t index)
{
    return json_array_get(json_object_get(top(), "loads"), index);
}

/* `expected` is a JSON object with ' for ", whose members `found` must have. */
static void assert_has(const json_t *found, const char *expected)
{
    char text[1024];
    snprintf(text, sizeof text, "%s", expected);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *members = json_loads(text, 0, NULL), *value = NULL;
    const char *key = NULL;
    REQUIRE(members);
    json_object_foreach(members, key, value)
    {
        ASSERT_CONTAINS(json_equal(json_object_get(found, key), value) ? key : "", key);
    }
    json_decref(members);
}

static const char *remark(size_t index)
{
    const char *text = json_string_value(json_array_get(json_object_get(top(), "remarks"), index));
    return text ? text : "";
}

static void the_top_joins_the_worst_loads(void)
{
    start(true);
    plan.target.loading.safety_factor = 1.5;
    assert_has(top(), "{'peak_von_mises': 6.0, 'location': [1.5, 0.75], 'peak_uncertainty': 0.02, 'peak_defined': true,"
                      "'peak_kind': 'smooth', 'percentile_99': 4.0, 'yield_factor': 2.0, 'yield_factor_99': 3.0,"
                      "'buckling_factor': 3.0, 'buckling_uncertainty': null, 'wave_vector': [0.0, 0.0],"
                      "'long_wave': true, 'wave_direction': [0.6, 0.8], 'buckling_ceiling': 40.0, 'limit': 'yield',"
                      "'by_label': null, 'yield_load': 1, 'buckling_load': 0, 'grid': [64, 32],"
                      "'buckling_grid': [32, 16], 'buckling_analysed': true, 'safety_factor': 1.5}");
    assert_has(load(0), "{'limit': 'buckling', 'yield_factor': 4.0}");
    assert_has(load(1), "{'stress': [[1.0, 3.0], [3.0, 2.0]], 'waves_searched': [[0.0, 0.0], [1.0, 0.0]],"
                        "'wave_vector': [1.0, 0.0], 'long_wave': false, 'wave_direction': null,"
                        "'buckling_uncertainty': 0.03, 'limit': 'yield'}");
    ASSERT_CONTAINS(remark(0), "buckles at 3 times load 1, in a long wave along (0.6, 0.8). That factor is an upper");
    CU_ASSERT_STRING_EQUAL(remark(1), "Yield comes first, at 2 times load 2.");
}

static void a_stress_in_3d_is_a_symmetric_tensor(void)
{
    start(false);
    plan.grid.dim = 3;
    plan.target.loading.stresses = (struct mean_stresses){2, 3, {{1, 2, 3, 4, 5, 6}}};
    assert_has(load(0),
               "{'stress': [[1.0, 6.0, 5.0], [6.0, 2.0, 4.0], [5.0, 4.0, 3.0]], 'location': [0.5, 0.25, 0.0]}");
}

static void buckling_is_not_read_unless_it_was_asked_for(void)
{
    const char *none = "{'buckling_factor': null, 'buckling_uncertainty': null, 'wave_vector': null,"
                       "'long_wave': false, 'wave_direction': null, 'buckling_ceiling': null, 'limit': 'yield'}";
    start(false);
    assert_has(top(), none);
    assert_has(top(), "{'buckling_load': null, 'buckling_grid': null, 'buckling_analysed': false,"
                      "'safety_factor': null}");
    assert_has(load(0), none);
    assert_has(load(0), "{'waves_searched': null}");
    CU_ASSERT_STRING_EQUAL(remark(0), "Yield begins at 2 times load 2; buckling was not analysed.");
}

static void the_limit_is_the_least_factor_that_is_known(void)
{
    start(true);
    strength.at[1].buckling.factor = 0.5;
    assert_has(top(), "{'limit': 'buckling', 'buckling_load': 1}");
    ASSERT_CONTAINS(remark(0), "load 2, with an uncertainty of 3 %, in a wave with the phases (1, 0) pi");
    ASSERT_CONTAINS(remark(0), "long waves in all directions, and 2 Bloch waves");
    CU_ASSERT_STRING_EQUAL(remark(1), "Buckling comes first, at 0.5 times load 2, so the cell fails under that load.");

    strength.at[0].buckling.factor = strength.at[1].buckling.factor = NAN;
    assert_has(top(), "{'limit': 'yield', 'buckling_load': null, 'buckling_ceiling': 20.0, 'wave_vector': null}");
    assert_has(load(0), "{'long_wave': false, 'wave_direction': null, 'buckling_ceiling': 40.0}");
    ASSERT_CONTAINS(remark(0), "No buckling was found below 20 times any load");

    plan.material.yield_strength = strength.at[0].yield_factor = strength.at[1].yield_factor = NAN;
    assert_has(top(), "{'limit': null, 'yield_load': 1, 'yield_factor': null, 'yield_factor_99': null}");
    CU_ASSERT_STRING_EQUAL(remark(1), "Set material.yield_strength to get the yield factor.");

    strength.at[0].buckling.factor = 7;
    assert_has(top(), "{'limit': 'buckling'}");
    ASSERT_CONTAINS(remark(1), "Buckling begins at 7 times load 1. Set material.yield_strength");
}

static void an_undefined_peak_is_explained(void)
{
    start(false);
    strength.at[0].kind = PEAK_AT_CORNER;
    strength.at[0].uncertainty = NAN;
    assert_has(load(0), "{'peak_kind': 'corner', 'peak_defined': false, 'peak_uncertainty': null}");
    ASSERT_CONTAINS(remark(0), "a sharp corner, or at a detail too fine for the grid: the value grows on finer grids. "
                               "Under load 1, 99 % of the solid stays "
                               "below a stress of 2, and the yield factor of the 99th percentile is 6.");
    strength.at[0].kind = strength.at[1].kind = PEAK_OF_VOXELS;
    assert_has(top(), "{'peak_kind': 'voxels'}");
    ASSERT_CONTAINS(remark(0), "a cell of voxels: the value grows on finer grids. Under load 2");
    ASSERT_CONTAINS(remark(1), "2 times load 2 on this grid");
}

static void phases_that_are_present_have_their_own_peaks(void)
{
    static const struct phases phases = {5,
                                         {{.label = 0, .yield_strength = NAN},
                                          {.label = 0.5, .young_modulus = 1, .yield_strength = 8},
                                          {.label = 2, .young_modulus = 1, .yield_strength = 18},
                                          {.label = 3, .young_modulus = 1, .yield_strength = 1},
                                          {.label = 4, .young_modulus = 1, .yield_strength = NAN}}};
    static struct peak peaks[] = {{NAN, NAN, {0}, false},
                                  {4, 1, {1, 0}, false},
                                  {6, 4, {0, 1}, false},
                                  {NAN, NAN, {0}, false},
                                  {1, 1, {0}, false}};
    start(false);
    plan.material.phases = &phases;
    strength.at[0].by_phase = strength.at[1].by_phase = peaks;
    assert_has(top(),
               "{'yield_factor_99': 4.5, 'by_label': {"
               "'0.5': {'peak_von_mises': 4.0, 'location': [1.0, 0.0], 'percentile_99': 1.0, 'yield_factor': 2.0},"
               "'2': {'peak_von_mises': 6.0, 'location': [0.0, 1.0], 'percentile_99': 4.0, 'yield_factor': 3.0},"
               "'4': {'peak_von_mises': 1.0, 'location': [0.0, 0.0], 'percentile_99': 1.0, 'yield_factor': null}}}");
}

static void a_cell_without_solid_has_no_peak(void)
{
    start(false);
    strength.count = 1;
    strength.at[0] = (struct load_strength){.peak = NO_PEAK, .uncertainty = NAN, .yield_factor = NAN};
    assert_has(top(), "{'peak_von_mises': null, 'location': null, 'yield_load': null, 'limit': null,"
                      "'remarks': ['No voxel is at least half solid, so there is no peak stress.']}");
}

static void a_picture_is_scaled_to_the_peak_if_that_is_defined(void)
{
    static struct conversion conversion = {.block.cell.dim = 2};
    static float value = 1;
    starcell_report *scale = report_create();
    REQUIRE(scale);
    start(false);
    conversion.strength = strength;
    REQUIRE_OK(export_choose_paint(&conversion, scale));
    CU_ASSERT(!export_paint(&conversion) && json_object_size(scale->members) == 0);
    conversion.strength.map.values = &value;
    REQUIRE_OK(export_choose_paint(&conversion, scale));
    assert_has(json_object_get(scale->members, "stress_scale"),
               "{'load': 1, 'top': 6.0, 'top_is_peak': true, 'peak_hidden': false}");
    CU_ASSERT(conversion.paint.peak[0] == 1.5 && conversion.paint.peak[1] == 0.75);
    conversion.strength.at[1].kind = PEAK_AT_CORNER;
    REQUIRE_OK(export_choose_paint(&conversion, scale));
    assert_has(json_object_get(scale->members, "stress_scale"), "{'top': 4.0, 'top_is_peak': false}");
    ASSERT_CONTAINS(conversion.legend, "under load 2, from 0 in violet to 4 in yellow, which is the 99th percentile");
    report_destroy(scale);
}

int main(void)
{
    const struct test tests[] = {TEST(the_top_joins_the_worst_loads),
                                 TEST(a_stress_in_3d_is_a_symmetric_tensor),
                                 TEST(buckling_is_not_read_unless_it_was_asked_for),
                                 TEST(the_limit_is_the_least_factor_that_is_known),
                                 TEST(an_undefined_peak_is_explained),
                                 TEST(phases_that_are_present_have_their_own_peaks),
                                 TEST(a_cell_without_solid_has_no_peak),
                                 TEST(a_picture_is_scaled_to_the_peak_if_that_is_defined)};
    return RUN_TESTS("strength report", tests);
}
