/* Scans as people save them: each file gives the same cell, or a message that names the option which settles it. */
#include "tests/program/shell.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define COUNT_OF(list) (sizeof(list) / sizeof((list)[0]))

enum { NX = 12, NY = 10, NZ = 8, SIZE = NX * NY * NZ };

static const double CUBIC[] = {0.4208, 0.2929, 0.4093}, STRETCHED[] = {0.3317, 0.2559, 0.5314};

static const struct scan_case {
    const char *words;
    const double *diagonal;
    const char *note; /* NULL if there is none */
} cases[] = {{"cell.npy", CUBIC, NULL},
             {"pores_are_1.tif --invert", CUBIC, NULL},
             {"labels_1_2.tif", CUBIC, NULL},
             {"hounsfield.tif", CUBIC, NULL},
             {"imagej_signed.tif --threshold 300", CUBIC, NULL},
             {"spacing_imagej.tif", STRETCHED, NULL},
             {"spacing_imagej.tif --voxel-size 2", CUBIC, NULL},
             {"two_channels.ome.tif --array 0", CUBIC, NULL},
             {"resampled.vti --threshold 0.5", CUBIC, NULL},
             {"two_arrays.vti --array solid", CUBIC, NULL},
             {"three_phases.tif --label 85,170", CUBIC, NULL},
             {"three_phases.tif --label 0 --invert", CUBIC, NULL},
             {"with_preview", CUBIC, "rec_spr.tif"},
             {"half_floats.tif", CUBIC, NULL},
             {"cell.mhd", CUBIC, NULL},
             {"cell.nrrd", CUBIC, NULL},
             {"cell.h5", CUBIC, NULL},
             {"legacy.vtk", CUBIC, NULL},
             {"lz4.vti", CUBIC, NULL},
             {"bmp_slices", CUBIC, NULL},
             {"cell_12x10x8.raw --raw 12,10,8,uint8", CUBIC, NULL},
             {"more/floats.raw.gz --raw '12,10,8,>f4'", CUBIC, NULL},
             {"more/spacing.ome.tif", STRETCHED, NULL},
             {"more/named.ome.tif --array bone", CUBIC, NULL},
             {"more/one_directory.tif --array 0,1", CUBIC, NULL},
             {"more/times.tif --array 1", CUBIC, NULL},
             {"more/called_channels.tif", CUBIC, "taken as slices"},
             {"more/no_slice_distance.tif", CUBIC, "--voxel-size"},
             {"more/twelve_bits.tif --label 3105", CUBIC, NULL},
             {"more/turned.tif", CUBIC, "orientation tag"},
             {"more/green.tif --array green", CUBIC, NULL},
             {"more/plain_spacing.tif", STRETCHED, NULL},
             {"more/substack.tif", CUBIC, "its description has 20"},
             {"more/fine_pixels.tif", CUBIC, "--voxel-size"},
             {"more/unit_slices.tif", STRETCHED, "--voxel-size"},
             {"more/slice_by_slice.ome.tif", CUBIC, NULL},
             {"more/density.h5 --label 207.2", CUBIC, NULL},
             {"more/density.h5 --threshold 100", CUBIC, NULL},
             {"more/units.nrrd", STRETCHED, NULL},
             {"more/zlib.mha", STRETCHED, NULL},
             {"more/channels.mha --array 1", STRETCHED, NULL},
             {"more/detached.nhdr", STRETCHED, NULL},
             {"more/channels.nrrd --array 1", STRETCHED, NULL},
             {"more/ascii.nrrd", STRETCHED, NULL},
             {"more/bzip2.nrrd", STRETCHED, NULL},
             {"more/raw.nrrd --label 207", STRETCHED, NULL},
             {"more/groups.h5 --array /scan/mask", STRETCHED, NULL},
             {"more/binary.vtk --label 207", STRETCHED, NULL},
             {"more/fields.vtk --array 'the solid'", STRETCHED, NULL},
             {"more/lzma.vti --array 'the solid'", STRETCHED, NULL}};

static void enter_with_scans(void)
{
    enter_new_folder();
    succeed("cp -R '%s'/* . && chmod -R u+w .", source_path("tests/data/scans"));
}

static void assert_diagonal(struct outcome outcome, const double *diagonal)
{
    ASSERT_NEAR(number(outcome, "stiffness.0.0"), diagonal[0], 3e-4);
    ASSERT_NEAR(number(outcome, "stiffness.1.1"), diagonal[1], 3e-4);
    ASSERT_NEAR(number(outcome, "stiffness.2.2"), diagonal[2], 3e-4);
}

/* The diagonal does not see a flip, but a crop does. */
static void each_file_gives_the_cell(void)
{
    double cell[SIZE], crop[SIZE];
    enter_with_scans();
    REQUIRE(read_array("cell.npy", cell, SIZE) == SIZE);
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        printf("%s\n", cases[c].words);
        const struct outcome outcome = succeed("starcell homogenize %s --json", cases[c].words);
        assert_diagonal(outcome, cases[c].diagonal);
        CU_ASSERT_EQUAL(occurrences(outcome.log, "note:"), cases[c].note != NULL);
        ASSERT_CONTAINS(outcome.log, cases[c].note ? cases[c].note : "");
        succeed("starcell export %s crop.npy --crop 3:,1:7,2:7", cases[c].words);
        REQUIRE(read_array("crop.npy", crop, SIZE) == 9 * 6 * 5);
        /* These three were saved from a picture, whose first row is at the top. */
        const bool flipped = strstr(cases[c].words, "cell.mhd") || strstr(cases[c].words, "cell.nrrd") ||
                             strstr(cases[c].words, "cell_12");
        int wrong = 0;
        for (int v = 0; v < 9 * 6 * 5; v++)
            wrong +=
                crop[v] != cell[((3 + v / 30) * NY + (flipped ? NY - 2 - v / 5 % 6 : 1 + v / 5 % 6)) * NZ + 2 + v % 5];
        CU_ASSERT_EQUAL(wrong, 0);
    }
}

static void thin_stacks_keep_their_axes(void)
{
    enter_with_scans();
    assert_same_stiffness(succeed("starcell homogenize three_slices.tif --json"),
                          succeed("starcell homogenize cell.npy --crop :,:,:3 --json"), 0);
    assert_same_stiffness(succeed("starcell homogenize more/three_channels.tif --array all --json"),
                          succeed("starcell homogenize three_slices.tif --json"), 0);
    const struct outcome layer = succeed("starcell homogenize one_layer.npy --json");
    CU_ASSERT_EQUAL(json_array_size(member(layer, "grid")), 2);
    assert_same_stiffness(succeed("starcell homogenize bmp_slices --crop :,:,0:1 --json"), layer, 0);
    const struct outcome section = succeed("starcell homogenize spacing_imagej.tif --crop :,4:5 --json");
    CU_ASSERT(number(section, "lengths.0") == 60 && number(section, "lengths.1") == 120);
    ASSERT_CONTAINS(word(section, "input.axes"), "x and z are the x and y");
}

static void only_a_mask_has_empty_pores(void)
{
    static const struct {
        const char *words;
        double void_ratio;
    } voids[] = {{"cell.npy", 1e-6},
                 {"cell.npy --set material.void_ratio=null", 1e-6},
                 {"cell.npy --set material.void_ratio=1e-3", 1e-3},
                 {"cell.npy --control given.json", 1e-3},
                 {"cell.npy --control defaults.json --set grid.nb_grid_pts=[12,10,8]", 1e-6},
                 {"three_phases.tif", 1e-3},
                 {"three_phases.tif --label 85 --control given.json", 1e-6},
                 {"three_phases.tif --threshold 9 --set material.void_ratio=null", 1e-6}};
    enter_with_scans();
    write_text("given.json", "{\"material\": {\"void_ratio\": 0.001}}");
    succeed("starcell --write-defaults defaults.json");
    for (size_t v = 0; v < COUNT_OF(voids); v++)
        ASSERT_CLOSE(number(succeed("starcell homogenize %s --json", voids[v].words), "material.void_ratio"),
                     voids[v].void_ratio, 0);
}

static void the_output_names_what_was_taken(void)
{
    enter_with_scans();
    const char *text = succeed("starcell homogenize more/named.ome.tif --array bone --crop 2:,:").output;
    ASSERT_CONTAINS(text, "7 to 207 in \"bone\"; solid at 207, else void");
    ASSERT_CONTAINS(text, "cropped to 2:12,0:10,0:8");
    ASSERT_CONTAINS(succeed("starcell export spacing_imagej.tif a.png").output, "5 x 5 x 15 um, from the file");
    const struct outcome outcome = succeed("starcell export imagej_signed.tif a.inp --json");
    CU_ASSERT(number(outcome, "input.range.0") == -1000 && number(outcome, "input.range.1") == 900);
    CU_ASSERT(number(outcome, "input.labels.0") == 900 && json_is_null(member(outcome, "input.array")));
    ASSERT_CONTAINS(succeed("starcell homogenize three_phases.tif").log, "holds the values 0, 85 and 170");
    ASSERT_CONTAINS(succeed("starcell homogenize three_phases.tif --label 85,86").log, "--label names 86");
    ASSERT_CONTAINS(succeed("starcell export more/green.tif a.npy").log, "has colours");
    CU_ASSERT(
        number(succeed("starcell homogenize more/alpha --array alpha --crop :,:,0:1 --json"), "volume_fraction") == 1);
    ASSERT_CONTAINS(succeed("starcell export hounsfield.tif a.npy --threshold 900").log, "all void");
    ASSERT_CONTAINS(succeed("starcell export two_arrays.vti a.npy --array confidence").log, "only the value 1");
}

static void what_is_ambiguous_is_refused(void)
{
    static const char *const refusals[][2] = {
        {"two_channels.ome.tif", "2 channels; choose one with --array"},
        {"two_channels.ome.tif --array 2", "\"2\" is not among them"},
        {"more/named.ome.tif", "\"marrow\", \"bone\""},
        {"more/times.tif", "2 time points"},
        {"more/one_directory.tif --array 1", "--array CHANNEL,TIME"},
        {"more/three_channels.tif", "If they are slices, give --array all"},
        {"more/alpha", "--array alpha"},
        {"more/four_axes.tif", "4 axes"},
        {"more/animation.png", "animation of 2 frames"},
        {"more/channels.nrrd", "2 channels"},
        {"two_arrays.vti", "\"confidence\", \"solid\""},
        {"more/fields.vtk", "\"ones\", \"the solid\""},
        {"more/groups.h5", "\"scan/mask\", \"scan/preview\""},
        {"more/groups.h5 --array scan/preview", "filter 32000"},
        {"cell.mhd --array solid", "nothing to choose"},
        {"cell_12x10x8.raw", "--raw NX,NY,NZ,TYPE"},
        {"cell_12x10x8.raw --raw 12,10,8,uint16", "960 bytes, but the shape and type of --raw give 1920"},
        {"cell_12x10x8.raw --raw 12,10,8", "--raw is"},
        {"more/floats.raw.gz --raw '12,10,7,>f4' --crop :,:,:2", "holds more values"},
        {"cell_12x10x8.raw --raw 12,10,4,int16", "-256, -1, 0 and 255, so say what is solid"},
        {"three_phases.tif --label 1", "holds the values 0, 85 and 170"},
        {"three_phases.tif --label 85 --threshold 1", "use one"},
        {"cell.npy --crop 0:13,:", "within 0:12"},
        {"cell.npy --crop 3:3,:", "end after its start"},
        {"cell.npy --crop 3:4,3:4", "at least 2 voxels"},
        {"cell.npy --crop 1,2", "--crop is"},
        {"one_layer.npy --crop :,:,0:2", "has 2 axes"},
        {"lattice:square --crop :,:", "--crop is for arrays and scans"}};
    enter_with_scans();
    for (size_t r = 0; r < COUNT_OF(refusals); r++)
        assert_fails(2, refusals[r][1], "starcell homogenize %s", refusals[r][0]);
}

static void a_folder_may_hold_several_series(void)
{
    enter_with_scans();
    succeed("cp bmp_slices/* with_preview");
    assert_fails(2, "\"rec#.bmp\", \"rec#.tif\"", "starcell homogenize with_preview");
    assert_diagonal(succeed("starcell homogenize with_preview --array 'rec#.bmp' --json"), CUBIC);
    CU_ASSERT(number(succeed("starcell export with_preview a.npy --array all --json"), "grid.2") == 17);
    succeed("mkdir letters && cd bmp_slices && for f in *; do cp $f ../letters/$(echo $f | tr 0-7 a-h); done");
    assert_diagonal(succeed("starcell homogenize letters --json"), CUBIC);
    assert_diagonal(succeed("starcell homogenize with_preview --array '*.bmp' --json"), CUBIC);
    succeed("mkdir stack && cp hounsfield.tif stack/scan.tif && cp bmp_slices/rec0000.bmp stack/preview.bmp");
    assert_diagonal(succeed("starcell homogenize stack --json"), CUBIC);
    succeed("cp labels_1_2.tif stack/scan_mask.tif");
    assert_fails(2, "\"scan\", \"scan_mask\"", "starcell homogenize stack");
    succeed("mkdir gap && for n in 0 1 3; do cp bmp_slices/rec000$n.bmp gap/s_${n}_8bit.bmp; done");
    ASSERT_CONTAINS(succeed("starcell export gap a.npy").log, "numbered unevenly");
}

static void a_file_that_lacks_what_it_declares_is_refused(void)
{
    static const char *const files[] = {"more/zlib.mha", "cell.nrrd",     "more/ascii.nrrd", "more/binary.vtk",
                                        "legacy.vtk",    "lz4.vti",       "cell.h5",         "bmp_slices/rec0003.bmp",
                                        "cell.npy",      "hounsfield.tif"};
    static const char *const headers[][2] = {
        {"NDims = 3\nDimSize = 900 900 900\nElementType = MET_UCHAR\nElementDataFile = cell_12x10x8.raw", "truncated"},
        {"NDims = 3\nDimSize = 12 10 4\nElementType = MET_UCHAR\nElementDataFile = cell_12x10x8.raw", "give only 480"},
        {"NDims = 2\nDimSize = 70000 2\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n", "2 to 65536 points"},
        {"NDims = 2\nDimSize = 2 2\nElementType = MET_UCHAR\nElementDataFile = gone.raw", "gone.raw: No such file"},
        {"NRRD0004\ntype: uint8\ndimension: 3\nsizes: 900 900 900\nencoding: gzip\n\nabc", "truncated"},
        {"NRRD0004\ntype: uint8\ndimension: 3\nsizes: 900 900 900\nencoding: bzip2\n\nabc", "truncated"},
        {"NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2\nencoding: raw\n\nabcd", "dimension is 3"},
        {"# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\n", "STRUCTURED_POINTS"}};
    enter_with_scans();
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        succeed("head -c $(($(wc -c <%s) * 9 / 10)) %s >short", files[f], files[f]);
        assert_fails(2, "truncated", "starcell export short a.npy");
    }
    for (size_t h = 0; h < COUNT_OF(headers); h++) {
        write_text("header", headers[h][0]);
        assert_fails(2, headers[h][1], "starcell export header a.npy");
    }
    assert_fails(2, "holds none of its values", "starcell export more/unwritten.h5 a.npy");
}

/* The file is sparse, and reading all of it would take minutes. */
static void a_huge_scan_is_refused_or_cropped_at_once(void)
{
    enter_new_folder();
    if (shell("truncate -s 512G huge.raw").status != 0)
        skip_test("this file system has no room for a sparse file");
    const struct outcome whole = shell("timeout 60 \"$STARCELL\" homogenize huge.raw --raw 8192,8192,8192,uint8");
    CU_ASSERT_EQUAL(whole.status, 2);
    ASSERT_CONTAINS(whole.log, "--crop");
    const struct outcome crop = succeed(
        "timeout 60 \"$STARCELL\" export huge.raw a.npy --raw 8192,8192,8192,uint8 --crop 9:29,8100:,8180: --json");
    succeed("rm huge.raw");
    CU_ASSERT(number(crop, "grid.0") == 20 && number(crop, "grid.1") == 92 && number(crop, "grid.2") == 12);
}

static void air_around_a_sample_gets_a_crop(void)
{
    enter_with_scans();
    CU_ASSERT_STRING_EQUAL(succeed("starcell export round_core_whole.tif a.npy").log, "");
    const char *log = succeed("starcell homogenize round_core.tif").log, *advice = strstr(log, "--crop ");
    ASSERT_CONTAINS(log, "round sample with air around it, and that air counts as pores");
    REQUIRE(advice);
    const int length = (int)(strstr(advice, " lies") - advice);
    succeed("starcell export round_core.tif a.npy %.*s && starcell export round_core_whole.tif b.npy %.*s && "
            "cmp a.npy b.npy",
            length, advice, length, advice);
    CU_ASSERT(number(succeed("starcell export a.npy b.npy --json"), "grid.0") >= 16);
    ASSERT_CONTAINS(succeed("starcell export round_core.tif a.npy --invert").log, "counts as solid");
}

enum shape { SHORT_CORE, TUBE, PLATE, PORE };

/* The solid of a sample has small pores in a fixed pattern. */
static const char *notes_on(enum shape shape)
{
    enum { N = 40 };
    static unsigned char voxels[N * N * N];
    for (int v = 0; v < N * N * N; v++) {
        const int i = v % N, j = v / N % N, k = v / N / N;
        const double r = hypot(i - 19.5, j - 19.5);
        const bool inside[] = {r < 18 && k >= 5 && k < 33, r < 18 && r > 11, j >= 8 && j<30, hypot(r, k - 19.5)> 15};
        voxels[v] = inside[shape] && (shape == PORE || (i + 2 * j + 3 * k) % 5 > 0);
    }
    FILE *file = fopen("sample.raw", "wbe");
    REQUIRE(file && fwrite(voxels, sizeof voxels, 1, file) == 1 && fclose(file) == 0);
    return succeed("starcell export sample.raw a.npy --raw 40,40,40,uint8").log;
}

static void the_advice_suits_the_shape_of_the_sample(void)
{
    enter_new_folder();
    ASSERT_CONTAINS(notes_on(SHORT_CORE), ",5:33 lies inside the sample");
    ASSERT_CONTAINS(notes_on(TUBE), "a part of its wall");
    ASSERT_CONTAINS(notes_on(PLATE), "--crop 0:40,8:30,0:40");
    CU_ASSERT_STRING_EQUAL(notes_on(PORE), "");
}

static void holes_of_a_periodic_cell_are_no_air(void)
{
    enum { N = 64 };
    static double plate[N * N];
    enter_new_folder();
    for (int centre = 0; centre <= N / 2; centre += N / 2)
        for (int radius = 8; radius < N / 2; radius++) {
            for (int v = 0; v < N * N; v++) {
                const int i = v / N, j = v % N;
                plate[v] = hypot(remainder(i + 0.5 - centre, N), remainder(j + 0.5 - centre, N)) > radius;
            }
            write_array("plate.npy", N, N, 0, plate);
            CU_ASSERT_STRING_EQUAL(succeed("starcell export plate.npy a.npy").log, "");
        }
}

static void every_command_reads_and_warns_alike(void)
{
    static const char *const formats[] = {"inp", "npy", "vti", "stl", "png", "html"};
    enter_with_scans();
    for (size_t f = 0; f < COUNT_OF(formats); f++)
        ASSERT_CONTAINS(succeed("starcell export not_periodic.tif a.%s", formats[f]).log, "faces do not match");
    ASSERT_CONTAINS(succeed("starcell export three_phases.tif a.inp").log, "cut from them at 127.5");
    ASSERT_CONTAINS(succeed("starcell export metres.vti a.stl").log, "--cell-size");
    ASSERT_CONTAINS(succeed("starcell export spacing_imagej.tif a.stl").log, "120 um is drawn as 120 mm");
    CU_ASSERT(!strstr(succeed("starcell export metres.vti a.stl --cell-size 9").log, "--cell-size"));
    ASSERT_CONTAINS(succeed("starcell evaluate --set initial_density.source=not_periodic.tif").log, "do not match");

    const char *start = "--json --set initial_density.source";
    const struct outcome plain = succeed("starcell evaluate %s=cell.npy --crop 2:,:", start);
    assert_same_stiffness(succeed("starcell evaluate %s=three_phases.tif --label 85,170 --crop 2:,:", start), plain, 0);
    assert_same_stiffness(succeed("starcell evaluate %s=pores_are_1.tif --threshold 0 --invert --crop 2:,:", start),
                          plain, 0);
    const struct outcome run =
        succeed("starcell optimize --set optimizer.max_iterations=1 %s=two_arrays.vti --array solid", start);
    CU_ASSERT_STRING_EQUAL(word(run, "input.array"), "solid");
    assert_fails(2, "names none", "starcell evaluate --crop :,:");
}

static void ranks_read_each_kind_alike(void)
{
    static const char *const words[] = {"more/groups.h5 --array scan/mask", "more/detached.nhdr", "spacing_imagej.tif"};
    need_launcher();
    enter_with_scans();
    for (size_t w = 0; w < COUNT_OF(words); w++)
        assert_diagonal(succeed("ranks 3 starcell homogenize %s --json", words[w]), STRETCHED);
}

int main(void)
{
    const struct test tests[] = {TEST(each_file_gives_the_cell),
                                 TEST(thin_stacks_keep_their_axes),
                                 TEST(only_a_mask_has_empty_pores),
                                 TEST(the_output_names_what_was_taken),
                                 TEST(what_is_ambiguous_is_refused),
                                 TEST(a_folder_may_hold_several_series),
                                 TEST(a_file_that_lacks_what_it_declares_is_refused),
                                 TEST(a_huge_scan_is_refused_or_cropped_at_once),
                                 TEST(air_around_a_sample_gets_a_crop),
                                 TEST(the_advice_suits_the_shape_of_the_sample),
                                 TEST(holes_of_a_periodic_cell_are_no_air),
                                 TEST(every_command_reads_and_warns_alike),
                                 TEST(ranks_read_each_kind_alike)};
    return RUN_TESTS("scan files", tests);
}
