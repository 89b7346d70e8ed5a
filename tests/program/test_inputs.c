/* The program on awkward names and cells, grey levels, inputs beyond its limits, and keys that it has no use for. */
#include "tests/program/shell.h"

#include <stdio.h>
#include <string.h>

static const char small_run[] = "{\"grid\": {\"nb_grid_pts\": [8, 6]}, \"optimizer\": {\"max_iterations\": 2}}";

static void names_may_hold_spaces_and_accents(void)
{
    enter_new_folder();
    write_text("run.json", small_run);
    write_pattern("x.npy", 8, 6, 0, 0.5);
    succeed("starcell run.json --set initial_density.source=x.npy && starcell restart.json");
    const struct outcome plain = succeed("starcell homogenize design.restart1.nc --json");
    succeed("mkdir 'Zoë #1' && cp run.json 'Zoë #1/à b.json' && cp x.npy 'Zoë #1/départ 1.NPY'");
    succeed("starcell 'Zoë #1/à b.json' --set 'initial_density.source=Zoë #1/départ 1.NPY' "
            "--set 'output.file=Zoë #1/maß 1.nc' --set 'output.restart_control=Zoë #1/ré.json'");
    succeed("LC_ALL=C starcell 'Zoë #1/ré.json'");
    assert_same_stiffness(succeed("starcell homogenize 'Zoë #1/maß 1.restart1.nc' --json"), plain, 0);
    succeed("starcell export 'Zoë #1/maß 1.nc' 'Zoë #1/ü 1.Npy' && starcell export design.nc a.npy && "
            "cmp a.npy 'Zoë #1/ü 1.Npy'");
}

static void grey_levels_need_a_threshold(void)
{
    enter_new_folder();
    write_array("grey.npy", 2, 3, 0, (const double[]){0, 0, 255, 0, 255, 255});
    assert_fails(2, "grey.npy holds 255 at [0, 2]", "starcell homogenize grey.npy");
    assert_fails(2, "--threshold", "starcell export grey.npy a.stl");
    ASSERT_CLOSE(number(succeed("starcell homogenize grey.npy --threshold 127 --json"), "volume_fraction"), 0.5, 1e-15);
}

/* A quarter-solid cell of layers across x, or of oblique ones, or with one loose block. */
static void write_cut_cells(void)
{
    enum { N = 16 };
    double layers[N][N], oblique[N][N], island[N][N];
    for (int x = 0; x < N; x++)
        for (int y = 0; y < N; y++) {
            layers[x][y] = x < N / 4;
            oblique[x][y] = (x + y) % N < N / 4;
            island[x][y] = x < N / 2 && y < N / 2;
        }
    write_array("layers.npy", N, N, 0, layers[0]);
    write_array("oblique.npy", N, N, 0, oblique[0]);
    write_array("island.npy", N, N, 0, island[0]);
}

static void the_error_of_the_solves_is_not_taken_for_a_constant(void)
{
    enter_new_folder();
    write_cut_cells();
    const char *const names[] = {"layers", "oblique", "island"};
    const char *const undefined[] = {"constants.E1", "constants.G12", "constants.nu12", "constants.nu21", "anisotropy"};
    const char *command = "starcell homogenize --json --set material.plane=stress";
    for (int i = 0; i < 3; i++) {
        const struct outcome cut = succeed("%s %s.npy --set material.void_ratio=0", command, names[i]);
        for (size_t k = 0; k < sizeof undefined / sizeof undefined[0]; k++)
            CU_ASSERT(json_is_null(member(cut, undefined[k])));
        if (i == 0)
            ASSERT_CLOSE(number(cut, "constants.E2"), 0.25, 1e-7);
        else
            CU_ASSERT(json_is_null(member(cut, "constants.E2")));
    }
    const struct outcome soft = succeed("%s layers.npy --set material.void_ratio=1e-6", command);
    ASSERT_CLOSE(number(soft, "constants.G12"), 1e-6 / 2.6 / 0.75, 1e-2);
}

static void write_repeated(const char *path, const char *start, const char *piece, int count, const char *end)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(start, file);
    for (int i = 0; i < count; i++)
        fputs(piece, file);
    fputs(end, file);
    REQUIRE(fclose(file) == 0);
}

static void write_load_cases(const char *path, int count)
{
#define LOAD_CASE "{\"strain\": [[1, 0], [0, 0]], \"stress\": [[0.2, 0], [0, 0.1]]}"
    write_repeated(path, "{\"grid\": {\"nb_grid_pts\": [8, 6]}, \"target\": {\"load_cases\": [", LOAD_CASE ",",
                   count - 1, LOAD_CASE "]}}");
}

static void limits_are_refused_in_little_memory(void)
{
    need_memory_cap();
    enter_new_folder();
    write_repeated("long.json", "{", " ", 1 << 21, "}");
    write_repeated("deep.json", "", "[", 1000000, "");
    write_repeated("deep.toml", "a = ", "{a = ", 100000, "");
    write_repeated("wide.json", "{\"grid\": {\"nb_grid_pts\": [", "8,", 500000, "8]}}");
    write_load_cases("most.json", 128);
    write_load_cases("many.json", 129);
    const char *const cases[][2] = {{"long.json", "more than 1048576 bytes"},
                                    {"deep.json", "more than 32"},
                                    {"deep.toml", "nested"},
                                    {"wide.json", "grid.nb_grid_pts"},
                                    {"many.json", "1 to 128"},
                                    {"--set grid.nb_grid_pts=[65537,8]", "65536"},
                                    {"--set grid.nb_grid_pts=[8,8192,8193]", "ny times nz"},
                                    {"--set grid.nb_grid_pts=[65536,8192,8192]", "too little"},
                                    {"--set grid.nb_grid_pts=[65536,65536]", "too little"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_fails(2, cases[i][1], "ulimit -v 1000000; STARPU_NCPU=1 starcell optimize %s --set compute.device=cpu",
                     cases[i][0]);
    CU_ASSERT_EQUAL(json_array_size(member(succeed("starcell evaluate most.json --json"), "mean_stress")), 128);
}

static void unused_keys_are_named(void)
{
    enter_new_folder();
    write_text("run.json", small_run);
    write_pattern("x.npy", 8, 6, 0, 0.5);
    const char *const cases[][2] = {
        {"run.json --set optimizer.method=lbfgs --set optimizer.trust_region.max_radius=0.1",
         "L-BFGS does not use optimizer.trust_region.max_radius\n"},
        {"run.json --set optimizer.method=trust_region --set optimizer.step_tolerance=0.1",
         "the trust region does not use optimizer.step_tolerance\n"},
        {"run.json --set inner_solver.adaptive.enabled=false --set inner_solver.adaptive.initial_tolerance=0.1",
         "false does not use inner_solver.adaptive.initial_tolerance\n"},
        {"run.json --set initial_density.source=random --set initial_density.volume_fraction=0.3",
         "random start does not use initial_density.volume_fraction\n"},
        {"run.json --set initial_density.source=x.npy --set initial_density.seed=3",
         "a start from a file does not use initial_density.seed\n"},
        {"run.json --set timing.synchronize=false", "does not use timing.synchronize\n"},
        {"evaluate run.json", "evaluate does not use optimizer.max_iterations\n"},
        {"homogenize x.npy --set regularization.weight=2 --set output.file=a.nc",
         "homogenize does not use regularization.weight, output.file\n"},
        {"export x.npy a.png --control run.json", "export does not use optimizer.max_iterations\n"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const char *log = succeed("starcell %s", cases[i][0]).log;
        ASSERT_CONTAINS(log, cases[i][1]);
        CU_ASSERT_EQUAL(occurrences(log, "does not use"), 1);
    }
}

static void defaults_restarts_and_recorded_keys_are_not(void)
{
    enter_new_folder();
    const struct outcome all =
        succeed("starcell --write-defaults all.json && starcell all.json --set grid.nb_grid_pts=[8,6] "
                "--set optimizer.max_iterations=2 --set initial_density.seed=3 --set regularization.weight=0.1 && "
                "starcell restart.json && starcell homogenize design.nc && starcell export design.nc a.png");
    CU_ASSERT_EQUAL(occurrences(all.log, "does not use"), 0);
}

int main(void)
{
    const struct test tests[] = {TEST(names_may_hold_spaces_and_accents),
                                 TEST(grey_levels_need_a_threshold),
                                 TEST(the_error_of_the_solves_is_not_taken_for_a_constant),
                                 TEST(limits_are_refused_in_little_memory),
                                 TEST(unused_keys_are_named),
                                 TEST(defaults_restarts_and_recorded_keys_are_not)};
    return RUN_TESTS("inputs", tests);
}
