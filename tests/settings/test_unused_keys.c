/* Changes all keys that a command says it does not use, and checks that its result stays the same to the last bit. */
#include "base/text.h"
#include "commands/report.h"
#include "commands/request.h"
#include "settings/control.h"
#include "settings/keys.h"
#include "settings/unused_keys.h"
#include "tests/harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POINTS = 12 * 12, MOST_ASSIGNMENTS = 8 };

struct scenario {
    const char *command;
    const char *design, *output;
    const char *assignments[MOST_ASSIGNMENTS]; /* keys and values in turn */
};

static char notes[1 << 14];

static void keep_note(const char *text, void *context)
{
    (void)context;
    snprintf(strchr(notes, '\0'), sizeof notes - strlen(notes), "%s,\n", text);
}

static const char *notes_on(const char *command, const struct settings *settings)
{
    notes[0] = '\0';
    starcell_set_notice_handler(keep_note, NULL);
    remark_on_unused_keys(settings, command);
    starcell_set_notice_handler(NULL, NULL);
    return notes;
}

static bool is_named(const struct key *key)
{
    char entry[128];
    snprintf(entry, sizeof entry, " %s,", key->path);
    return strstr(notes, entry) != NULL;
}

/* False for lists and matrices. */
static bool other_value(const struct key *key, char value[64])
{
    const double usual = isnan(key->number) ? 0 : key->number;
    if (key->type == KEY_NUMBER || key->type == KEY_INTERVAL)
        snprintf(value, 64, "%g", usual > 0 ? 0.7 * usual : 0.35);
    else if (key->type == KEY_FLAG)
        snprintf(value, 64, "%s", usual > 0 ? "false" : "true");
    else if (key->type == KEY_CHOICE)
        snprintf(value, 64, "%s", key->choices[usual == 0]);
    else
        snprintf(value, 64, "%s", key->type == KEY_TEXT ? "missing.npy" : "1");
    return key->type <= KEY_TEXT;
}

/* Takes each key that the notes name together with all those taken before. Returns how many. */
static int change_unused_keys(const char *command, starcell_settings *request)
{
    const struct key *taken[SETTINGS_MAX_KEYS];
    int count = 0;
    for (const struct key *key = keys; key < keys + key_count; key++) {
        char value[64];
        struct settings trial = request->values;
        if (!other_value(key, value) || settings_given(&trial, key->path))
            continue;
        REQUIRE_OK(control_set(&trial, key->path, value));
        notes_on(command, &trial);
        bool named = is_named(key);
        for (int t = 0; t < count; t++)
            named = named && is_named(taken[t]);
        if (!named)
            continue;
        taken[count++] = key;
        REQUIRE_OK(starcell_settings_set(request, key->path, value));
    }
    return count;
}

/* The second product shows whether it started from the first. */
static void run_problem(const starcell_settings *settings, starcell_report **report)
{
    double direction[POINTS], product[POINTS];
    starcell_problem *problem = NULL;
    REQUIRE_OK(starcell_problem_create(&problem, settings, STARCELL_USE_HESSIAN));
    REQUIRE_OK(starcell_problem_evaluate(problem, 0, report));
    for (int round = 1; round <= 2; round++) {
        for (int i = 0; i < POINTS; i++)
            direction[i] = sin(i) + 0.1 * cos(round * i);
        REQUIRE_OK(starcell_problem_hessian_product(problem, 0, direction, product, POINTS));
    }
    REQUIRE_OK(report_add(*report, json_pack("{so}", "product", report_reals(product, POINTS))));
    starcell_problem_destroy(problem);
}

/* Up to where a page lists the settings. */
static json_t *file_text(const char *path)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    const size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    REQUIRE(size > 0 && size < sizeof text - 1);
    text[size] = '\0';
    const char *listing = strstr(text, "<pre");
    return json_stringn(text, listing ? (size_t)(listing - text) : size);
}

static starcell_report *run(const struct scenario *scenario, const starcell_settings *settings)
{
    starcell_report *report = NULL;
    if (strcmp(scenario->command, "optimize") == 0)
        REQUIRE_OK(starcell_optimize(settings, NULL, NULL, &report));
    else if (strcmp(scenario->command, "evaluate") == 0)
        REQUIRE_OK(starcell_evaluate(settings, &report));
    else if (strcmp(scenario->command, "bench") == 0)
        REQUIRE_OK(starcell_bench(settings, &report));
    else if (scenario->output)
        REQUIRE_OK(starcell_export(settings, scenario->design, scenario->output, &report));
    else if (scenario->design)
        REQUIRE_OK(starcell_homogenize(settings, scenario->design, &report));
    else
        run_problem(settings, &report);
    if (scenario->output)
        REQUIRE_OK(report_add(report, json_pack("{so}", "text", file_text(scenario->output))));
    const char *const costs[] = {"seconds", "first_seconds", "phases", "transfers", "memory", "ranks"};
    for (size_t c = 0; c < sizeof costs / sizeof costs[0]; c++) {
        json_object_del(report->members, costs[c]);
        json_object_del(json_object_get(report->members, "hessian"), costs[c]);
    }
    return report;
}

static starcell_settings *settings_of(const struct scenario *scenario)
{
    starcell_settings *settings = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, NULL));
    REQUIRE_OK(starcell_settings_set(settings, "grid.nb_grid_pts", "[12, 12]"));
    REQUIRE_OK(starcell_settings_set(settings, "compute.device", "cpu"));
    if (strcmp(scenario->command, "optimize") == 0)
        REQUIRE_OK(starcell_settings_set(settings, "optimizer.max_iterations", "8"));
    if (strcmp(scenario->command, "bench") == 0)
        REQUIRE_OK(starcell_settings_set_option(settings, "parts", "hessian"));
    for (int a = 0; a < MOST_ASSIGNMENTS && scenario->assignments[a]; a += 2)
        REQUIRE_OK(starcell_settings_set(settings, scenario->assignments[a], scenario->assignments[a + 1]));
    return settings;
}

static void check(const struct scenario *scenario)
{
    starcell_settings *settings = settings_of(scenario);
    starcell_report *plain = run(scenario, settings);
    CU_ASSERT(change_unused_keys(scenario->command, settings) > 0);
    starcell_report *changed = run(scenario, settings);
    if (!json_equal(plain->members, changed->members)) {
        printf("\nThe result changed, although\n%s", notes_on(scenario->command, &settings->values));
        CU_FAIL("a note is false");
    }
    starcell_report_destroy(plain);
    starcell_report_destroy(changed);
    starcell_settings_destroy(settings);
}

#define SOURCE "initial_density.source"
#define ENERGY "target.norm", "energy"
#define MAXIMUM "target.maximize", "bulk_modulus", "constraints.volume_fraction", "0.5"
#define LIGHT "regularization.weight", "0.05"
#define PRINTABLE "constraints.minimum_feature", "0.2"

static void write_designs(void)
{
    const struct scenario first = {"optimize", .assignments = {LIGHT, "output.file", "r.nc"}};
    starcell_settings *settings = settings_of(&first);
    REQUIRE_OK(starcell_optimize(settings, NULL, NULL, NULL));
    REQUIRE_OK(starcell_export(settings, "r.nc", "x.npy", NULL));
    starcell_settings_destroy(settings);
}

static void keys_that_are_called_unused_change_nothing(void)
{
    static const struct scenario scenarios[] = {
        {.command = "evaluate"},
        {"evaluate", .assignments = {ENERGY}},
        {"evaluate", .assignments = {ENERGY, "target.stiffness", "[[0.2,0.1,0],[0.1,0.3,0],[0,0,0.1]]"}},
        {"evaluate", .assignments = {MAXIMUM}},
        {"evaluate", .assignments = {"initial_density.volume_fraction", "0.3", "discretization.density", "element"}},
        {"evaluate", .assignments = {SOURCE, "uniform"}},
        {"evaluate", .assignments = {SOURCE, "random"}},
        {"evaluate", .assignments = {SOURCE, "x.npy"}},
        {.command = "starcell_problem_create"},
        {"starcell_problem_create", .assignments = {ENERGY}},
        {.command = "bench"},
        {"bench", .assignments = {ENERGY}},
        {"bench", .assignments = {MAXIMUM}},
        {"homogenize", .design = "x.npy"},
        {"homogenize", .design = "r.nc"},
        {"export", "r.nc", "a.html", {NULL}},
        {"export", "x.npy", "a.inp", {NULL}},
        {"optimize", .assignments = {LIGHT, "optimizer.method", "lbfgs", SOURCE, "random"}},
        {"optimize", .assignments = {LIGHT, "optimizer.method", "trust_region", SOURCE, "x.npy"}},
        {"optimize",
         .assignments = {LIGHT, "inner_solver.adaptive.enabled", "false", "discretization.density", "element"}},
        {"optimize", .assignments = {PRINTABLE}},
        {"optimize", .assignments = {PRINTABLE, LIGHT, SOURCE, "x.npy"}},
        {"optimize", .assignments = {MAXIMUM}}};
    REQUIRE(chdir(temp_path("")) == 0);
    /* While a problem is open, StarPU is not started anew for each command. */
    starcell_settings *settings = settings_of(scenarios);
    starcell_problem *problem = NULL;
    REQUIRE_OK(starcell_problem_create(&problem, settings, STARCELL_USE_STIFFNESS));
    write_designs();
    for (size_t s = 0; s < sizeof scenarios / sizeof scenarios[0]; s++)
        check(&scenarios[s]);
    starcell_problem_destroy(problem);
    starcell_settings_destroy(settings);
}

static void keys_without_effect_are_named(void)
{
    static const char *const cases[][4] = {
        {"evaluate", "constraints.minimum_feature", "0.2", "evaluate does not use constraints.minimum_feature,"},
        {"evaluate", "constraints.symmetry", "cubic", "constraints.symmetry, except that cubic symmetry chooses"},
        {"evaluate", "target.tolerance", "0.2", "evaluate does not use target.tolerance,"},
        {"homogenize", "target.maximize", "auxeticity", "homogenize does not use target.maximize,"},
        {"export", "regularization.weight", "2", "export does not use regularization.weight,"},
        {"bench", "optimizer.max_iterations", "2", "bench does not use optimizer.max_iterations,"},
        {"info", "material.void_ratio", "0", "info does not use material.void_ratio,"}};
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        struct settings settings;
        settings_defaults(&settings);
        REQUIRE_OK(control_set(&settings, cases[c][1], cases[c][2]));
        ASSERT_CONTAINS(notes_on(cases[c][0], &settings), cases[c][3]);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(keys_that_are_called_unused_change_nothing), TEST(keys_without_effect_are_named)};
    return RUN_TESTS("unused keys", tests);
}
