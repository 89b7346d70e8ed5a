/* The files, functions and JSON fields of a release go on working. tests/data/released/README.md lists them. */
#include "tests/program/shell.h"

#include <stdio.h>

/* Returns the content of expected.json. */
static struct outcome enter_copy_of_release(void)
{
    enter_new_folder();
    return succeed("cp '%s'/* . && chmod u+w * && cat expected.json", source_path("tests/data/released"));
}

/* Copies the next word of `*list`, and moves beyond it. */
static bool next_word(const char **list, char name[static 128])
{
    int length = 0;
    const bool found = sscanf(*list, "%127s%n", name, &length) == 1;
    *list += length;
    return found;
}

static void results_keep_their_tensors(void)
{
    json_t *tensors = json_object_get(enter_copy_of_release().json, "stiffness"), *tensor = NULL;
    CU_ASSERT_EQUAL(json_object_size(tensors), occurrences(succeed("ls *.nc").output, "\n"));
    const char *file = NULL;
    json_object_foreach(tensors, file, tensor)
    {
        const struct outcome found = succeed("starcell homogenize %s --json", file);
        const struct outcome expected = {.output = file, .json = json_pack("{sO}", "stiffness", tensor)};
        assert_same_stiffness(found, expected, 1e-6);
        json_decref(expected.json);
    }
}

/* The exported cell is solved anew, so that the run's own verdict is not the only witness. */
static void assert_gives_a_part(struct outcome run)
{
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "converged");
    CU_ASSERT(json_is_true(member(run, "target_met")) && json_is_true(member(run, "thresholded.is_design")));
    const struct outcome part = succeed("starcell export %s part.stl --keep-fragments >&2 && starcell homogenize "
                                        "part.stl --set 'grid.nb_grid_pts=[80,80]' --json",
                                        word(run, "file"));
    CU_ASSERT(number(part, "geometry.pieces") == 1);
    CU_ASSERT(json_is_true(member(part, "geometry.percolates.0")) &&
              json_is_true(member(part, "geometry.percolates.1")));
    assert_same_stiffness(part, run, number(run, "uncertainty"));
    assert_same_stiffness(part, (struct outcome){.output = run.output, .json = json_object_get(run.json, "target")},
                          number(run, "target_tolerance"));
    ASSERT_CLOSE(number(run, "target.moduli.K"), 0.1, 1e-12);
    ASSERT_CLOSE(number(run, "target.moduli.G"), 0.05, 1e-12);
}

static void the_interrupted_run_finishes(void)
{
    enter_copy_of_release();
    const struct outcome run = succeed("starcell interrupted.json --json");
    CU_ASSERT_STRING_EQUAL(word(run, "file"), "interrupted.restart1.nc");
    CU_ASSERT(number(run, "iterations") > 0 && number(run, "grid.0") == 64);
    assert_gives_a_part(run);
    succeed("cmp interrupted.nc '%s'", source_path("tests/data/released/interrupted.nc"));
}

static void the_written_defaults_give_a_part(void)
{
    enter_copy_of_release();
    assert_gives_a_part(succeed(
        "starcell defaults.json --set 'grid.nb_grid_pts=[48,48]' --set constraints.minimum_feature=0.06 --json"));
}

static void the_functions_are_exported(void)
{
    const char *functions = word(enter_copy_of_release(), "functions");
    const struct outcome symbols = succeed(
        "nm -D --defined-only \"$(dirname \"$(realpath \"$(command -v starcell)\")\")/.libs/libstarcell.so.0\"");
    for (char name[128]; next_word(&functions, name);) {
        char line[sizeof name + 4];
        snprintf(line, sizeof line, " T %s\n", name);
        ASSERT_CONTAINS(symbols.output, line);
    }
}

/* In the order of the file, since later commands read the design of earlier ones. */
static void commands_print_their_fields(void)
{
    json_t *commands = json_object_get(enter_copy_of_release().json, "fields"), *fields = NULL;
    REQUIRE(json_object_size(commands) > 0);
    const char *command = NULL;
    json_object_foreach(commands, command, fields)
    {
        const struct outcome run = succeed("starcell %s --json", command);
        const char *list = json_string_value(fields);
        for (char name[128]; next_word(&list, name);)
            CU_ASSERT_PTR_NOT_NULL(member(run, name));
    }
}

int main(void)
{
    const struct test tests[] = {TEST(results_keep_their_tensors), TEST(the_interrupted_run_finishes),
                                 TEST(the_written_defaults_give_a_part), TEST(the_functions_are_exported),
                                 TEST(commands_print_their_fields)};
    return RUN_TESTS("released", tests);
}
