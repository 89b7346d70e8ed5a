/* A caller in a Turkish locale, which has a decimal comma, and in which "I" is not the capital of "i". */
#include "tests/program/shell.h"

#include <langinfo.h>
#include <locale.h>
#include <starcell.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char turkish[] = "tr_TR.ISO-8859-9";

static FILE *transcript;
static bool expects_comma;
static int notices, steps;

static void assert_callers_locale(void)
{
    char text[8];
    snprintf(text, sizeof text, "%.1f", 0.5);
    CU_ASSERT_STRING_EQUAL(text, expects_comma ? "0,5" : "0.5");
}

static void record(int status, int expected)
{
    assert_callers_locale();
    CU_ASSERT_EQUAL(status, expected);
    fprintf(transcript, "%s\n", status == STARCELL_OK ? "done" : starcell_error_message());
}

static void on_notice(const char *text, void *context)
{
    (void)context;
    assert_callers_locale();
    notices++;
    if (!strstr(text, "StarPU")) /* its first start can differ from the later ones */
        fprintf(transcript, "%s\n", text);
}

/* It calls the library in turn. */
static int on_step(const starcell_report *step, void *context)
{
    (void)context;
    assert_callers_locale();
    ASSERT_CONTAINS(starcell_report_json(step), "\"volume_fraction\": 0.");
    assert_callers_locale();
    steps++;
    return 0;
}

static starcell_settings *read_control(const char *name, const char *text)
{
    starcell_settings *settings = NULL;
    write_text(name, text);
    REQUIRE_OK(starcell_settings_create(&settings, name));
    return settings;
}

/* Jansson calls this. The real one fills a buffer that all threads share, so all must call it in the same locale. */
struct lconv *localeconv(void)
{
    static struct lconv conventions;
    conventions.decimal_point = nl_langinfo(RADIXCHAR);
    CU_ASSERT_EQUAL(*conventions.decimal_point, expects_comma ? ',' : '.');
    return &conventions;
}

static void design_a_cell(void)
{
    starcell_settings *settings = read_control("run.toml", "grid.nb_grid_pts = [16, 12]\n"
                                                           "grid.domain_lengths = [1.25, 0.75]\n"
                                                           "optimizer.max_iterations = 3\n");
    record(starcell_settings_set(settings, "material.void_ratio", "0.015"), STARCELL_OK);
    record(starcell_settings_set(settings, "regularization.weight", ".125"), STARCELL_OK);
    record(starcell_settings_set(settings, "compute.device", "cpu"), STARCELL_OK);
    record(starcell_settings_set(settings, "compute.precision", "SINGLE"), STARCELL_OK);
    record(starcell_settings_set(settings, "initial_density.source", "FILTERED_RANDOM"), STARCELL_OK);
    record(starcell_settings_set(settings, "target.bulk_modulus", "2.5"), STARCELL_OK); /* out of reach: a notice */
    record(starcell_settings_set(settings, "material.void_ratio", "1.75"), STARCELL_ERR_ARGUMENT);
    record(starcell_settings_set(settings, "material.void_ratio", "0,25"), STARCELL_ERR_ARGUMENT);
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_optimize(settings, on_step, NULL, &report));
    fprintf(transcript, "%s\n", starcell_report_text(report, "advice"));
    starcell_report_destroy(report);
    starcell_settings_destroy(settings);
}

static void use_a_problem(void)
{
    starcell_settings *settings = NULL;
    starcell_problem *problem = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, "restart.json"));
    REQUIRE_OK(starcell_problem_create(&problem, settings, STARCELL_USE_GRADIENT));
    record(starcell_problem_set_design(problem, (double[16 * 12]){1.5}, 16 * 12), STARCELL_ERR_ARGUMENT);
    record(starcell_problem_evaluate(problem, 1.5, NULL), STARCELL_ERR_ARGUMENT);
    starcell_problem_destroy(problem);
    starcell_settings_destroy(settings);
}

static void export_the_cell(void)
{
    starcell_settings *settings = read_control("cpu.json", "{\"compute\": {\"device\": \"cpu\"}}");
    record(starcell_settings_set_option(settings, "fields", "fields.vti"), STARCELL_OK);
    record(starcell_homogenize(settings, "design.nc", NULL), STARCELL_OK);
    const char *const options[][2] = {
        {"fields", NULL}, {"threshold", "0.45"}, {"repeat", "2,3"}, {"cell-size", "12.5"}, {"thickness", "0.75"}};
    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++)
        record(starcell_settings_set_option(settings, options[i][0], options[i][1]), STARCELL_OK);
    const char *const outputs[] = {"a.npy", "a.vti", "a.stl", "a.png", "a.html", "a.INP"};
    for (size_t i = 0; i < sizeof outputs / sizeof outputs[0]; i++)
        record(starcell_export(settings, "design.nc", outputs[i], NULL), STARCELL_OK);
    record(starcell_export(settings, "a.vti", "again.vti", NULL), STARCELL_OK);
    starcell_settings_destroy(settings);
}

static void work_in(const char *folder, bool comma)
{
    REQUIRE(mkdir(folder, S_IRWXU) == 0 && chdir(folder) == 0);
    transcript = fopen("transcript", "w");
    REQUIRE(transcript);
    expects_comma = comma;
    notices = steps = 0;
    const locale_t before = uselocale(NULL);
    starcell_set_notice_handler(on_notice, NULL);
    record(starcell_write_defaults("defaults.json"), STARCELL_OK);
    ASSERT_CONTAINS(starcell_settings_help(), "0.3");
    design_a_cell();
    use_a_problem();
    export_the_cell();
    starcell_set_notice_handler(NULL, NULL);
    CU_ASSERT(notices > 0 && steps > 0 && uselocale(NULL) == before);
    REQUIRE(fclose(transcript) == 0 && chdir("..") == 0);
}

/* The result holds the time. Its numbers and its control are in the exports. */
static void files_and_messages_are_those_of_the_c_locale(void)
{
    enter_new_folder();
    if (shell("localedef -i tr_TR -f ISO-8859-9 '%s'", temp_path(turkish)).status != 0)
        skip_test("localedef cannot build tr_TR (Debian: locales)");
    REQUIRE(setenv("LOCPATH", temp_path("."), 1) == 0 && setlocale(LC_ALL, turkish));
    const locale_t own = duplocale(LC_GLOBAL_LOCALE);
    work_in("process", true);
    CU_ASSERT_STRING_EQUAL(setlocale(LC_ALL, NULL), turkish);
    REQUIRE(own && setlocale(LC_ALL, "C"));
    uselocale(own);
    work_in("thread", true);
    uselocale(LC_GLOBAL_LOCALE);
    freelocale(own);
    work_in("plain", false);
    succeed("diff -r -x design.nc plain process >&2 && diff -r -x design.nc plain thread >&2");
}

int main(void)
{
    const struct test tests[] = {TEST(files_and_messages_are_those_of_the_c_locale)};
    return RUN_TESTS("locale", tests);
}
