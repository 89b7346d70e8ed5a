/* The thermal constants of a material card, and what CalculiX makes of the card. */
#include "tests/program/composites.h"

#include <string.h>

#define TIGHT " --set inner_solver.tolerance=1e-10 --json "

/* The numbers between a keyword's line and the next keyword or comment. Returns their count. */
static int read_constants(const char *path, const char *keyword, double constants[21])
{
    const char *next = succeed("awk '/^\\*/ {on = /^\\*%s/; next} on' %s | tr , ' '", keyword, path).output;
    int count = 0;
    for (char *end = NULL; count < 21; next = end, count++) {
        constants[count] = strtod(next, &end);
        if (end == next)
            break;
    }
    return count;
}

static int flat_scattered(const int at[3], const int n[3])
{
    return scattered((const int[]){at[0], at[1], 0}, n);
}

static void a_flat_composite_gets_the_card_of_its_prism(void)
{
    static const char *const keywords[] = {"ELASTIC", "EXPANSION", "CONDUCTIVITY"};
    enter_new_folder();
    write_phases(SOLIDS, 3);
    write_labels("flat.npy", 7, 6, 0, flat_scattered);
    write_labels("deep.npy", 7, 6, 3, flat_scattered);
    succeed("starcell export flat.npy flat.inp --control c.json --voxel-size 1,1.3" TIGHT);
    succeed("starcell export deep.npy deep.inp --control c.json --voxel-size 1,1.3,2" TIGHT);
    for (int k = 0; k < 3; k++) {
        double flat[21] = {0}, deep[21] = {0};
        const int count = read_constants("deep.inp", keywords[k], deep);
        REQUIRE(count == (k == 0 ? 21 : 6) && read_constants("flat.inp", keywords[k], flat) == count);
        for (int c = 0; c < count; c++)
            ASSERT_NEAR(flat[c], deep[c], 1e-8 * fabs(deep[0]));
    }
}

static void a_sheet_keeps_its_own_constants(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 3);
    write_labels("flat.npy", 7, 6, 0, flat_scattered);
    const struct outcome sheet =
        succeed("starcell export flat.npy a.inp --control c.json --set material.plane=stress" TIGHT);
    double constants[21] = {0}, mean = 0;
    REQUIRE(read_constants("a.inp", "ELASTIC", constants) == 21);
    ASSERT_CLOSE(constants[1], number(sheet, "stiffness.0.1"), 1e-9);
    CU_ASSERT(constants[3] == 0 && constants[5] > 0);
    REQUIRE(read_constants("a.inp", "EXPANSION", constants) == 6);
    ASSERT_CLOSE(constants[3], number(sheet, "thermal_expansion.0.1"), 1e-9);
    REQUIRE(read_constants("a.inp", "CONDUCTIVITY", constants) == 6);
    for (int p = 0; p < 3; p++)
        mean += SOLIDS[p].conductivity *
                json_number_value(json_object_get(member(sheet, "volume_fractions"), (char[]){(char)('1' + p), 0}));
    ASSERT_CLOSE(constants[2], mean, 1e-9);
}

static void only_a_full_conductivity_differs_between_the_programs(void)
{
    enter_new_folder();
    write_labels("cell.npy", 5, 4, 3, scattered);
    const char *command = "starcell export cell.npy a.inp --label 1,2,3 --set material.conductivity=2" TIGHT;
    const struct outcome full = succeed("%s", command);
    char line[128];
    snprintf(line, sizeof line, "** %.10e, %.10e, %.10e,", number(full, "conductivity.0.0"),
             number(full, "conductivity.0.1"), number(full, "conductivity.1.1"));
    ASSERT_CONTAINS(succeed("cat a.inp").output, line);
    ASSERT_CONTAINS(full.log, "CalculiX's order");
    CU_ASSERT(!strstr(succeed("%s --mirror", command).log, "CalculiX"));
    ASSERT_CONTAINS(succeed("cat a.inp").output, "*CONDUCTIVITY, TYPE=ORTHO\n");
}

static int a_fibre(const int at[3], const int n[3])
{
    (void)n;
    return at[0] < 4 && at[1] < 3 ? 1 + at[0] / 2 : 0;
}

static void an_undefined_expansion_is_marked(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 2);
    write_labels("cell.npy", 7, 6, 2, a_fibre);
    ASSERT_CONTAINS(succeed("starcell export cell.npy a.inp --control c.json").log, "gives way freely");
    const char *card = succeed("cat a.inp").output;
    ASSERT_CONTAINS(card, "the expansion is undefined");
    ASSERT_CONTAINS(card, "*CONDUCTIVITY, TYPE=ORTHO");
}

/* Runs a unit cube of the card's material, and gives the numbers of the last row that it prints. */
static void run_calculix(const char *conditions, const char *step, double row[8])
{
    FILE *deck = fopen("job.inp", "w");
    REQUIRE(deck);
    fprintf(deck,
            "*NODE, NSET=ALL\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n8,0,1,1\n"
            "*ELEMENT, TYPE=C3D8, ELSET=CUBE\n1,1,2,3,4,5,6,7,8\n*INCLUDE, INPUT=a.inp\n"
            "*SOLID SECTION, ELSET=CUBE, MATERIAL=STARCELL\n*INITIAL CONDITIONS, TYPE=TEMPERATURE\nALL,0\n"
            "*STEP\n%s\n*BOUNDARY\n%s\n*END STEP\n",
            step, conditions);
    REQUIRE(fclose(deck) == 0);
    char *next = (char *)succeed("ccx job >job.log && grep '[0-9]' job.dat | tail -1").output;
    for (int k = 0; k < 8; k++)
        row[k] = strtod(next, &next);
}

static void calculix_finds_the_cells_constants(void)
{
    enter_new_folder();
    if (shell("command -v ccx").status != 0)
        skip_test("no CalculiX");
    write_phases(SOLIDS, 3);
    write_labels("cell.npy", 5, 4, 3, scattered);
    const struct outcome cell = succeed("starcell export cell.npy a.inp --control c.json" TIGHT);
    static const int axes[][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}, voigt[] = {0, 1, 2, 5, 4, 3};
    double row[8]; /* the element and the point come first */
    run_calculix("1,1,3\n2,2,3\n4,3,3", "*STATIC\n*TEMPERATURE\nALL,1\n*EL PRINT, ELSET=CUBE\nE", row);
    for (int k = 0; k < 6; k++)
        ASSERT_CLOSE(row[2 + k], entry(cell, "thermal_expansion", axes[k][0], axes[k][1]), 1e-3);
    run_calculix("ALL,1,3\n5,2,2,1e-6\n6,2,2,1e-6\n7,2,2,1e-6\n8,2,2,1e-6", "*STATIC\n*EL PRINT, ELSET=CUBE\nS", row);
    for (int k = 0; k < 6; k++)
        ASSERT_CLOSE(row[2 + k], 1e-6 * entry(cell, "stiffness", voigt[k], 3), 1e-3);
    /* The temperature is x + 2 y + 4 z. */
    run_calculix("1,11,11,0\n2,11,11,1\n3,11,11,3\n4,11,11,2\n5,11,11,4\n6,11,11,5\n7,11,11,7\n8,11,11,6",
                 "*HEAT TRANSFER, STEADY STATE\n*EL PRINT, ELSET=CUBE\nHFL", row);
    for (int i = 0; i < 3; i++)
        ASSERT_CLOSE(-row[2 + i],
                     entry(cell, "conductivity", i, 0) + 2 * entry(cell, "conductivity", i, 1) +
                         4 * entry(cell, "conductivity", i, 2),
                     1e-5);
}

int main(void)
{
    const struct test tests[] = {TEST(a_flat_composite_gets_the_card_of_its_prism),
                                 TEST(a_sheet_keeps_its_own_constants),
                                 TEST(only_a_full_conductivity_differs_between_the_programs),
                                 TEST(an_undefined_expansion_is_marked), TEST(calculix_finds_the_cells_constants)};
    return RUN_TESTS("cards", tests);
}
