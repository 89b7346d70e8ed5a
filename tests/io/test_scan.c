/* Scans that are too large for one window, and the census of their values. */
#include "io/scan/scan.h"
#include "tests/io/support.h"

#include <math.h>

enum { NX = 150, NY = 40, NZ = 35, SIZE = NX * NY * NZ };

static int stored_at(int i, int j, int k)
{
    return i + 7 * j + 300 * k;
}

static struct scan *open_ramp(const char *type, struct scan_request request)
{
    static union {
        uint16_t narrow[SIZE];
        float wide[SIZE];
    } items;
    request.raw = (struct raw_header){3, {NX, NY, NZ}, {0}};
    REQUIRE(item_type_parse(type, &request.raw.type));
    for (int v = 0; v < SIZE; v++) {
        const int value = stored_at(v % NX, v / NX % NY, v / NX / NY);
        if (request.raw.type.kind == 'f')
            items.wide[v] = (float)value;
        else
            items.narrow[v] = (uint16_t)value;
    }
    struct scan *scan = NULL;
    REQUIRE_OK(scan_open(&scan, write_bytes("ramp.raw", &items, SIZE * request.raw.type.size), &request));
    return scan;
}

static void windows_of_any_size_give_the_same_planes(void)
{
    static const int planes[] = {1, 5, 32, 70, NX}, ranges[][2] = {{100, 43}, {0, 143}, {31, 2}, {0, 1}};
    static double values[SIZE];
    for (int c = 0; c < 10; c++) {
        const int bytes = planes[c / 2] * 33 * (NZ - 2) * (c % 2 ? 4 : 2);
        const struct scan_request request = {.crop = {3, {7, 0, 2}, {-1, 33, -1}}, .window_bytes = bytes};
        struct scan *scan = open_ramp(c % 2 ? "f4" : "u2", request);
        for (int r = 0; r < 4; r++) {
            REQUIRE_OK(scan_read(scan, NULL, values, ranges[r][0], ranges[r][1]));
            int wrong = 0;
            for (int v = 0; v < ranges[r][1] * 33 * 33; v++)
                wrong += values[v] != stored_at(7 + ranges[r][0] + v / 33 / 33, v / 33 % 33, 2 + v % 33);
            CU_ASSERT_EQUAL(wrong, 0);
        }
        scan_close(scan);
    }
}

static void the_census_has_the_range_and_evenly_spread_lines(void)
{
    for (int wide = 0; wide < 2; wide++) {
        struct scan *scan = open_ramp(wide ? "f4" : "u2", (struct scan_request){.crop = {2, {1, 0}, {-1, -1}}});
        const struct census *census = &scan_facts(scan)->census;
        CU_ASSERT(census->low == 1 && census->high == stored_at(NX - 1, NY - 1, NZ - 1));
        CU_ASSERT(census->count > MAX_DISTINCT_VALUES && !census->has_nan);
        const struct lines *lines = &census->lines[1];
        REQUIRE(lines->counts[0] == 31 && lines->counts[1] == NY && lines->counts[2] == 31);
        int wrong = 0;
        for (int s = 0; s < 31 * 31 * NY; s++) {
            const int a = s / NY / 31, b = s / NY % 31;
            wrong +=
                lines->values[s] != stored_at(1 + (int)((a + 0.5) * (NX - 1) / 31), s % NY, (int)((b + 0.5) * NZ / 31));
        }
        CU_ASSERT_EQUAL(wrong, 0);
        scan_close(scan);
    }
}

static void one_grey_voxel_makes_an_array_no_mask(void)
{
    static double values[SIZE];
    const struct starcell_array array = {values, "f8", 2, {NX, NY * NZ}, {NY * NZ * sizeof(double), sizeof(double)}};
    for (int v = 0; v < SIZE; v++)
        values[v] = v % 7 < 3;
    for (int grey = 0; grey < 2; grey++) {
        values[SIZE - 1] = grey ? 0.5 : -0.0;
        struct design_file *file = NULL;
        REQUIRE_OK(design_open_array(&file, &array, &(struct design_reading){.values = VALUES_DENSITY}));
        CU_ASSERT_EQUAL(design_rule(file)->is_mask, !grey);
        CU_ASSERT_EQUAL(design_scan(file)->census.count, 2 + grey);
        design_close(file);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(windows_of_any_size_give_the_same_planes),
                                 TEST(the_census_has_the_range_and_evenly_spread_lines),
                                 TEST(one_grey_voxel_makes_an_array_no_mask)};
    return RUN_TESTS("scan", tests);
}
