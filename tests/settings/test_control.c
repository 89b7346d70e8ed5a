#include "settings/control.h"
#include "settings/key_json.h"
#include "settings/resolve.h"
#include "tests/io/support.h"
#include "tests/settings/control_file.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static struct settings settings;

static const char shear_case[] = "[{\"strain\": [[0, 1], [1, 0]], \"stress\": [[0, 0.1], [0.1, 0]]}]";

static int read_control(const char *text)
{
    settings_defaults(&settings);
    return apply_control_file(&settings, write_string("control.json", text));
}

static int check_settings(void)
{
    struct grid grid;
    TRY(settings_grid(&settings, &grid));
    return settings_check(&settings, &grid);
}

static void assert_value(const char *key, const char *expected)
{
    char *text = NULL;
    REQUIRE_OK(control_get(&settings, key, &text));
    CU_ASSERT_EQUAL(strlen(text), strlen(expected));
    ASSERT_CONTAINS(text, expected);
    free(text);
}

static void reads_nested_keys(void)
{
    REQUIRE_OK(read_control("{\"$schema\": \"x\", \"grid\": {\"nb_grid_pts\": [8.0, 6], \"domain_lengths\": [2, 1.5]},"
                            "\"discretization\": {\"element\": \"P1\"}, \"material\": {\"void_ratio\": 0},"
                            "\"initial_density\": {\"seed\": 9007199254740993},"
                            "\"optimizer\": {\"max_iterations\": 1e12, \"trust_region\": {\"max_radius\": 0.25}}}"));
    CU_ASSERT(settings.grid.nb_grid_pts.count == 2 && settings.grid.nb_grid_pts.at[0] == 8);
    CU_ASSERT(settings.grid.domain_lengths.at[1] == 1.5 && settings.discretization.element == ELEMENT_P1);
    CU_ASSERT(settings.material.void_ratio == 0 && settings.optimizer.trust_region.max_radius == 0.25);
    CU_ASSERT(settings.initial_density.seed == 9007199254740993 && settings.optimizer.max_iterations == INT_MAX - 1);
    CU_ASSERT(settings_given(&settings, "discretization.element"));
    CU_ASSERT_FALSE(settings_given(&settings, "discretization.density"));
}

static void reads_what_editors_save(void)
{
    static const char text[] = "{\r\n\t\"output\": {\"file\": \"a.nc\"}\r\n}\r\n";
    for (int form = 0; form < 4; form++) {
        const int big_endian = form % 2;
        const int marked = form / 2;
        unsigned char wide[2 * sizeof text] = {0};
        wide[big_endian] = 0xFF;
        wide[1 - big_endian] = 0xFE;
        for (size_t i = 0; text[i]; i++)
            wide[2 + 2 * i + big_endian] = text[i];
        const size_t skipped = marked ? 0 : 2;
        settings_defaults(&settings);
        REQUIRE_OK(apply_control_file(&settings, write_bytes("wide.json", wide + skipped, sizeof wide - skipped)));
        CU_ASSERT_STRING_EQUAL(settings.output.file, "a.nc");
    }
    REQUIRE_OK(read_control("\xEF\xBB\xBF{\"output\": {\"file\": \"\xC3\xA9.nc\"}}"));
    CU_ASSERT_STRING_EQUAL(settings.output.file, "\xC3\xA9.nc");
}

static void skips_comments_but_not_strings(void)
{
    REQUIRE_OK(read_control("// a \"quote [\n{ # another\r\n\"output\": /* {\n * */ {\"file\": \"a\\\"#//b/*c*/\\\\\"}"
                            "/**/} // the end"));
    CU_ASSERT_STRING_EQUAL(settings.output.file, "a\"#//b/*c*/\\");
}

static int read_toml(const char *text)
{
    settings_defaults(&settings);
    return apply_control_file(&settings, write_string("control.TOML", text));
}

static void toml_means_the_same_as_json(void)
{
    char *from_json = NULL, *from_toml = NULL;
    REQUIRE_OK(
        read_control("{\"grid\": {\"nb_grid_pts\": [1024, 6]}, \"timing\": {\"detailed\": true},"
                     "\"initial_density\": {\"seed\": 9007199254740993}, \"output\": {\"file\": \"\xC3\xA9\\\\\"},"
                     "\"optimizer\": {\"method\": \"trust_region\", \"trust_region\": {\"max_radius\": 0.3}}}"));
    REQUIRE_OK(control_set(&settings, "target.load_cases", shear_case));
    REQUIRE_OK(control_format(&settings, &from_json));
    REQUIRE_OK(read_toml("\xEF\xBB\xBFgrid.nb_grid_pts = [1_024, 6.0,] # points\r\ntiming = {detailed = true}\r\n"
                         "initial_density.seed = 9007199254740993\noutput.file = '\xC3\xA9\\'\n"
                         "[optimizer]\nmethod = \"Trust_Region\"\n[optimizer.trust_region]\nmax_radius = 3e-1\n"
                         "[[target.load_cases]]\nstrain = [[0, 1], [1, 0]]\nstress = [[0, 0.1], [0.1, 0]]"));
    REQUIRE_OK(control_format(&settings, &from_toml));
    CU_ASSERT_STRING_EQUAL(from_toml, from_json);
    free(from_json);
    free(from_toml);

    static const char wide[] = "\xFF\xFEg\0r\0i\0d\0.\0n\0b\0_\0g\0r\0i\0d\0_\0p\0t\0s\0=\0[\0 \x00"
                               "7\0,\x00"
                               "5\0]";
    REQUIRE_OK(apply_control_file(&settings, write_bytes("wide.toml", wide, sizeof wide)));
    assert_value("grid.nb_grid_pts", "[7, 5]");
}

static void refuses_broken_toml(void)
{
    static const char *const cases[][2] = {
        {"", "control.TOML is empty"},
        {"[grid]\n[grid]", "control.TOML is not a valid control in TOML: line 2"},
        {"[material]\nvoid_ratio = 0\nvoid_ratio = 1", "cannot redefine existing integer 'void_ratio'"},
        {"\nmaterial.void_ratio = nan", "line 2, column 23: numbers must be finite"},
        {"output.file = 2025-01-01", "put a name in quotes"},
        {"output.file = \"a\\u0000b\"", "zero character"},
        {"\"grid\\u0000\" = {}", "zero character"},
        {"[[\n", "line 1"},
        {"[=", "line 1"},
        {"\xC3\xA9 = 1", "line 1, column 1"},
    };
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        ASSERT_FAILS(read_toml(cases[c][0]), STARCELL_ERR_FORMAT, cases[c][1]);
    ASSERT_FAILS(read_toml("[material]\npoison_ratio = 0.2"), STARCELL_ERR_ARGUMENT, "material.poisson_ratio");
}

/* `start`, then `count` times `piece`, then `end`. It lasts until the next call. */
static const char *repeated(const char *start, const char *piece, int count, const char *end)
{
    static char text[(1 << 20) + 64];
    char *at = stpcpy(text, start);
    for (int i = 0; i < count; i++)
        at = stpcpy(at, piece);
    stpcpy(at, end);
    return text;
}

static void limits_size_and_nesting(void)
{
    REQUIRE_OK(read_control(repeated("{}", " ", (1 << 20) - 2, "")));
    ASSERT_FAILS(read_control(repeated("{}", " ", (1 << 20) - 1, "")), STARCELL_ERR_FORMAT, "more than 1048576 bytes");
    ASSERT_FAILS(read_toml(repeated("#", " ", 1 << 20, "")), STARCELL_ERR_FORMAT, "more than 1048576 bytes");
    ASSERT_FAILS(read_control(repeated("", "[", 32, "")), STARCELL_ERR_FORMAT, "end of file");
    ASSERT_FAILS(read_control(repeated("\n", "[", 33, "")), STARCELL_ERR_FORMAT, "line 2: values nest more than 32");
    ASSERT_FAILS(read_toml(repeated("a = ", "[", 500000, "")), STARCELL_ERR_FORMAT, "nested");
    ASSERT_FAILS(read_toml(repeated("", "a.", 10000, "a = 1")), STARCELL_ERR_FORMAT, "nest more than 32");
    ASSERT_FAILS(read_toml(repeated("[", "a.", 500000, "a]")), STARCELL_ERR_FORMAT, "at most 10000 dots");
}

static void refuses_broken_files(void)
{
    static const char *const cases[][2] = {
        {"", "control.json is empty"},
        {"{\"grid\": {},\n \"grid\": {}}", "line 2, column 7: duplicate object key near '\"grid\"'"},
        {"{\"grid\": {},}", "no comma after the last member"},
        {"{\"grid\": {\"nb_grid_pts\": [8, 8,]}}", "no comma after the last entry"},
        {"/* two\nlines */ {\n/* open }", "line 3, column 1: string or '}' expected near '/' (a comment"},
        {"[grid]\nnb_grid_pts = [8, 8]", "holds TOML"},
        {"{'grid': {}}", "double quotes"},
        {"{\"timing\": {\"detailed\": True}}", "write true"},
        {"{\"material\": {\"void_ratio\": NaN}}", "near 'NaN'"},
        {"{\"grid\": {", "end of file"},
        {"CDF\5", "initial_density.source"},
    };
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        ASSERT_FAILS(read_control(cases[c][0]), STARCELL_ERR_FORMAT, cases[c][1]);
    ASSERT_FAILS(apply_control_file(&settings, temp_path("none.json")), STARCELL_ERR_FORMAT, "none.json: No such file");
    ASSERT_FAILS(apply_control_file(&settings, temp_path(".")), STARCELL_ERR_FORMAT, "directory");
    ASSERT_FAILS(read_control("[1]"), STARCELL_ERR_ARGUMENT, "control.json: the control is [1]; it must be an object");
    ASSERT_FAILS(read_control("{\"grid\": 8}"), STARCELL_ERR_ARGUMENT, "grid is 8; it must be an object");
    ASSERT_FAILS(read_control("{\"\": {}}"), STARCELL_ERR_ARGUMENT, "unknown key \"\"");
    ASSERT_FAILS(read_control("{\"grid.nb_grid_pts\": [8, 8]}"), STARCELL_ERR_ARGUMENT, "sections nest");
    ASSERT_FAILS(read_control("{\"constraints\": {\"symmetry\": \"round\"}}"), STARCELL_ERR_ARGUMENT,
                 "constraints.symmetry is \"round\"; it must be");
}

static void refuses_bad_values_and_changes_nothing(void)
{
    static const char *const cases[][3] = {
        {"material.poisson_ratio", "0.5", "material.poisson_ratio is 0.5; it must be a number in (-1, 0.5)"},
        {"material.young_modulus", "0", "is 0; it must be a number > 0"},
        {"material.young_modulus", "true", "is true; it must be a number"},
        {"material.young_modulus", "null", "is null; it must be a number"},
        {"material.young_modulus", "nan", "is \"nan\"; it must be a number"},
        {"material.young_modulus", "1,5", "is \"1,5\"; it must be a number"},
        {"material.young_modulus", "1e200", "choose other units"},
        {"material.void_ratio", "-1e-3", "is -0.001; it must be a number in [0, 1]"},
        {"initial_density.volume_fraction", "50", "is 50; it must be a number in [0, 1]"},
        {"initial_density.seed", "1e30", "it must be an integer"},
        {"optimizer.max_iterations", "2.5", "is 2.5; it must be an integer >= 1"},
        {"optimizer.method", "newton", "is \"newton\"; it must be \"trust_region\" or \"lbfgs\", or null"},
        {"timing.detailed", "1", "is 1; it must be true or false"},
        {"compute.device", "tpu", "is \"tpu\"; it must be \"auto\""},
        {"compute.tiles", "0", "is 0; it must be an integer in [1, 65536], or null"},
        {"output.file", "", "is \"\"; it must be a string"},
        {"output.file", "\xFF", "not text in UTF-8"},
        {"grid.nb_grid_pts", "64", "is 64; it must be a list [nx, ny] or [nx, ny, nz]"},
        {"grid.nb_grid_pts", "[8,1]", "is [8, 1]; it must be"},
        {"grid.nb_grid_pts", "[8,8,8,8]", "is [8, 8, 8, 8]; it must be"},
        {"grid.nb_grid_pts", "[4294967304,8]", "is [4294967304, 8]; it must be"},
        {"grid.nb_grid_pts", "[8,65536,65536]", "ny times nz is at most"},
        {"grid.nb_grid_pts", "[8,8", "the value [8,8 of grid.nb_grid_pts is not valid JSON"},
        {"grid.domain_lengths", "[1,-1]", "is [1, -1]; it must be"},
        {"target.load_cases", "[]", "a list of 1 to"},
        {"target.load_cases", "[{\"strain\":[[0,1],[0,0]]}]", "[0].strain has 1 in row 1, column 2, but 0"},
        {"target.load_cases", "[{\"strain\":[[1,0],[0]]}]", "matrix of numbers"},
        {"target.load_cases", "[{\"strain\":[[1,0],[0,0]]}]", "[0].stress is missing"},
        {"target.load_cases", "[{\"strian\":1}]", "unknown key target.load_cases[0].strian"},
        {"target.load_cases", "[{\"strain\":[[1,0],[0,0]],\"stress\":[[1,0,0],[0,0,0],[0,0,0]]}]", "like the first"},
        {"target.load_cases", "[{\"strain\":[[0,0],[0,0]],\"stress\":[[1,0],[0,0]]}]", "strain is zero"},
        {"target.load_cases", "[{\"strain\":[[1,0],[0,0]],\"stress\":[[0,0],[0,0]]}]", "every stress"},
        {"target.load_cases", "[{\"strain\":[[1,0],[0,0]],\"stress\":[[1,0],[0,0]],\"weight\":0}]", "every weight"},
        {"target.load_cases", "[{\"strain\":[[1,0],[0,0]],\"stress\":[[1,0],[0,0]],\"weight\":-1}]", "weight is -1"},
        {"material", "{\"young_modulus\": 2, \"poisson_ratio\": 2}", "poisson_ratio is 2"},
        {"target.stiffness", "[[1,0],[0,1]]", "a symmetric 3 x 3 or 6 x 6 matrix"},
        {"target.stiffness", "[[1,2,0],[3,1,0],[0,0,1]]", "has 2 in row 1, column 2, but 3 in row 2, column 1"},
        {"target.conductivity", "[[1,null],[null,1]]", "a number > 0, or a symmetric"},
        {"target.conductivity", "1e99", "between 1e-50 and 1e50"},
        {"target.constants.e1", "1", "did you mean target.constants.E1?"},
        {"constraints.volume_fraction", "30", "is 30; it must be a number in (0, 1)"},
    };
    settings_defaults(&settings);
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        ASSERT_FAILS(control_set(&settings, cases[c][0], cases[c][1]), STARCELL_ERR_ARGUMENT, cases[c][2]);
    CU_ASSERT(settings_at_default(&settings, "") && !settings_given(&settings, ""));
}

static void suggests_the_nearest_key(void)
{
    static const char *const cases[][2] = {
        {"material.youngs_modulus", "did you mean material.young_modulus? material allows young_modulus, poisson_"},
        {"target.young", "did you mean target.young_modulus?"},
        {"Target.Poisson_Ratio", "did you mean target.poisson_ratio?"},
        {"optimiser.max_iterations", "did you mean optimizer.max_iterations?"},
        {"optimizer.max_radius", "did you mean optimizer.trust_region.max_radius?"},
        {"regularisation", "did you mean regularization? The top level allows grid, discretization, material,"},
        {"seed", "did you mean initial_density.seed?"},
        {"timing.colour", "unknown key \"timing.colour\". timing allows detailed, synchronize"},
    };
    settings_defaults(&settings);
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        ASSERT_FAILS(control_set(&settings, cases[c][0], "1"), STARCELL_ERR_ARGUMENT, cases[c][1]);
}

static void takes_assignments_as_typed(void)
{
    static const char *const cases[][3] = {
        {"regularization.weight", ".5", "0.5"},
        {"material.young_modulus", "210e9", "210000000000.0"},
        {"material.poisson_ratio", "0.30000000000000004", "0.30000000000000004"},
        {"output.file", "1", "\"1\""},
        {"output.file", "[a]=b.nc", "\"[a]=b.nc\""},
        {"optimizer.method", "LBFGS", "\"lbfgs\""},
        {"compute.device", "GPU:1", "\"gpu:1\""},
        {"optimizer.method", "null", "null"},
    };
    settings_defaults(&settings);
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        REQUIRE_OK(control_set(&settings, cases[c][0], cases[c][1]));
        assert_value(cases[c][0], cases[c][2]);
    }
    REQUIRE_OK(control_set(&settings, "grid", "{\"nb_grid_pts\":[4,5]}"));
    assert_value("grid.nb_grid_pts", "[4, 5]");
}

static void holds_one_kind_of_target(void)
{
    ASSERT_FAILS(read_control("{\"target\": {\"bulk_modulus\": 1, \"poisson_ratio\": 0}}"), STARCELL_ERR_ARGUMENT,
                 "target.bulk_modulus and target.poisson_ratio are two kinds of target");
    REQUIRE_OK(read_control("{\"target\": {\"bulk_modulus\": null, \"shear_modulus\": 0.2, \"young_modulus\": null}}"));
    CU_ASSERT(settings.target.bulk_modulus == 0.1 && settings.target.shear_modulus == 0.2);

    REQUIRE_OK(control_set(&settings, "target.young_modulus", "0.3"));
    CU_ASSERT(isnan(settings.target.bulk_modulus) && isnan(settings.target.shear_modulus));
    ASSERT_FAILS(check_settings(), STARCELL_ERR_ARGUMENT, "target.poisson_ratio is missing");
    REQUIRE_OK(control_set(&settings, "target.poisson_ratio", "-0.3"));
    REQUIRE_OK(check_settings());
    CU_ASSERT(settings_target_kind(&settings) == TARGET_YOUNG_POISSON && settings.target.young_modulus == 0.3);

    REQUIRE_OK(control_set(&settings, "target.load_cases", shear_case));
    CU_ASSERT(settings_target_kind(&settings) == TARGET_LOAD_CASES && isnan(settings.target.young_modulus));
    CU_ASSERT(settings.target.load_cases.at[0].weight == 1 && settings.target.load_cases.at[0].stress[1][0] == 0.1);
    ASSERT_FAILS(check_settings(), STARCELL_ERR_ARGUMENT, "holds 2 x 2 tensors, but the grid");

    REQUIRE_OK(control_set(&settings, "target.bulk_modulus", "0.3"));
    CU_ASSERT(settings.target.load_cases.count == 0 && settings.target.shear_modulus == 0.05);
}

static const struct plan *resolved(void)
{
    static struct plan plan;
    plan_resolve(&plan, &settings, &(struct grid){2, {4, 4, 1}, {1, 1, 1}, false});
    return &plan;
}

static void default_moduli_yield_to_any_target(void)
{
    REQUIRE_OK(read_control("{\"target\": {\"conductivity\": 0.2, \"constants\": null}}"));
    CU_ASSERT(settings_target_kind(&settings) == TARGET_NONE && resolved()->material.conductivity == 1);
    REQUIRE_OK(control_set(&settings, "target.conductivity", "null"));
    CU_ASSERT(settings.target.bulk_modulus == 0.1 && isnan(resolved()->material.conductivity));
    REQUIRE_OK(control_set(&settings, "target", "{\"conductivity\": [[2,1],[1,3]], \"bulk_modulus\": 0.1}"));
    CU_ASSERT(target_concerns(&resolved()->target, ELASTICITY) && target_concerns(&resolved()->target, CONDUCTION));
    assert_value("target.conductivity", "[[2.0, 1.0], [1.0, 3.0]]");
    ASSERT_FAILS(check_settings(), STARCELL_ERR_ARGUMENT, "target.conductivity is a 2 x 2 matrix");

    REQUIRE_OK(read_control("{\"target\": {\"stiffness\": [[1,null,0],[null,2,0],[0,0,null]]}}"));
    assert_value("target.stiffness", "[[1.0, null, 0.0], [null, 2.0, 0.0], [0.0, 0.0, null]]");
    REQUIRE_OK(control_set(&settings, "target.constants", "{\"E1\": 1, \"E2\": 1, \"G12\": 1, \"nu12\": 0}"));
    CU_ASSERT(settings_target_kind(&settings) == TARGET_CONSTANTS && settings.target.stiffness.size == 0);
    ASSERT_FAILS(check_settings(), STARCELL_ERR_ARGUMENT, "target.constants.E3 is missing");
    REQUIRE_OK(control_set(&settings, "target.maximize", "auxeticity"));
    CU_ASSERT(settings_printable(&settings) && isnan(settings.target.constants.E1));
    ASSERT_FAILS(check_settings(), STARCELL_ERR_ARGUMENT, "needs constraints.volume_fraction");
}

static void checks_keys_together(void)
{
    REQUIRE_OK(read_control("{\"grid\": {\"domain_lengths\": [1, 2]}}"));
    ASSERT_FAILS(check_settings(), STARCELL_ERR_ARGUMENT, "grid.domain_lengths has 2 entries");
    const char *last_notice = watch_notices();
    REQUIRE_OK(read_control("{}"));
    REQUIRE_OK(check_settings());
    CU_ASSERT_STRING_EQUAL(last_notice, "");
    REQUIRE_OK(read_control("{\"inner_solver\": {\"preconditioner\": \"hybrid\"}}"));
    REQUIRE_OK(check_settings());
    ASSERT_CONTAINS(last_notice, "\"hybrid\"; starcell runs multigrid");
}

static void reads_back_what_it_formats(void)
{
    REQUIRE_OK(read_control("{\"grid\": {\"nb_grid_pts\": [8, 6]}, \"compute\": {\"tiles\": 3}}"));
    REQUIRE_OK(control_set(&settings, "target.load_cases", shear_case));
    char *first = NULL;
    char *second = NULL;
    REQUIRE_OK(control_format(&settings, &first));
    ASSERT_CONTAINS(first, "{\n  \"grid\": {\n    \"nb_grid_pts\": [8, 6],\n    \"domain_lengths\": null\n  },\n");
    ASSERT_CONTAINS(first, "\"tiles\": 3");
    CU_ASSERT_PTR_NULL(strstr(first, "placement"));
    REQUIRE_OK(read_control(first));
    REQUIRE_OK(control_format(&settings, &second));
    CU_ASSERT_STRING_EQUAL(first, second);
    CU_ASSERT(settings.target.load_cases.count == 1);
    free(first);
    free(second);
}

static void writes_defaults_with_their_schema(void)
{
    REQUIRE_OK(control_write_defaults(temp_path("defaults.json")));
    settings_defaults(&settings);
    REQUIRE_OK(apply_control_file(&settings, temp_path("defaults.json")));
    CU_ASSERT(settings_at_default(&settings, "") && settings_given(&settings, "compute.placement"));

    json_t *schema = json_load_file(temp_path("starcell.schema.json"), JSON_REJECT_DUPLICATES, NULL);
    double highest = 0;
    double fallback = 0;
    CU_ASSERT(json_unpack(schema, "{s:{s:{s:{s:{s:f,s:f}}}}}", "properties", "material", "properties", "poisson_ratio",
                          "exclusiveMaximum", &highest, "default", &fallback) == 0);
    CU_ASSERT(highest == 0.5 && fallback == 0.3);
    json_decref(schema);
    ASSERT_FAILS(control_write_defaults(temp_path("none/defaults.json")), STARCELL_ERR_ARGUMENT, "does not exist");
}

/* Prints each row that the manual lacks, ready to be pasted in. */
static void help_and_manual_list_every_key(void)
{
    char *help = NULL;
    REQUIRE_OK(control_help(&help));
    const char *manual = read_file(source_path("docs/control.md"), NULL);
    settings_defaults(&settings);
    for (const struct key *key = keys; key < keys + key_count; key++) {
        ASSERT_CONTAINS(help, key->path);
        char *fallback = NULL;
        char *row = NULL;
        struct text text = {0};
        REQUIRE_OK(control_get(&settings, key->path, &fallback));
        text_add(&text, "| `%s` | `%s` | ", key->path, fallback);
        text_add_allowed(&text, key);
        text_add(&text, " | %s |\n", key->help);
        REQUIRE_OK(text_finish(&text, &row));
        if (!strstr(manual, row))
            printf("docs/control.md lacks: %s", row);
        CU_ASSERT_PTR_NOT_NULL(strstr(manual, row));
        free(row);
        free(fallback);
    }
    int rows = 0;
    for (const char *row = strstr(manual, "\n| `"); row; row = strstr(row + 1, "\n| `"))
        rows++;
    CU_ASSERT_EQUAL(rows, key_count);
    free(help);
}

int main(void)
{
    const struct test tests[] = {TEST(reads_nested_keys),
                                 TEST(reads_what_editors_save),
                                 TEST(skips_comments_but_not_strings),
                                 TEST(toml_means_the_same_as_json),
                                 TEST(refuses_broken_toml),
                                 TEST(limits_size_and_nesting),
                                 TEST(refuses_broken_files),
                                 TEST(refuses_bad_values_and_changes_nothing),
                                 TEST(suggests_the_nearest_key),
                                 TEST(takes_assignments_as_typed),
                                 TEST(holds_one_kind_of_target),
                                 TEST(default_moduli_yield_to_any_target),
                                 TEST(checks_keys_together),
                                 TEST(reads_back_what_it_formats),
                                 TEST(writes_defaults_with_their_schema),
                                 TEST(help_and_manual_list_every_key)};
    return RUN_TESTS("control", tests);
}
