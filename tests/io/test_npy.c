#include "io/volume/npy.h"
#include "tests/io/support.h"

#include <math.h>
#include <stdlib.h>

enum { ROOM = 64 };

static const char *write_npy(int version, const char *header, const void *data, size_t size)
{
    const size_t length = strlen(header);
    const size_t start = version == 1 ? 10 : 12;
    char *bytes = calloc(start + length + size + 1, 1);
    REQUIRE(bytes);
    sprintf(bytes, "\223NUMPY%c%c%c", version, 0, (int)length);
    sprintf(bytes + start, "%s", header);
    memcpy(bytes + start + length, data, size);
    const char *path = write_bytes("array.npy", bytes, start + length + size);
    free(bytes);
    return path;
}

static const char *write_array(const char *type, const char *order, const char *shape, const void *data, size_t size)
{
    char header[128];
    snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': %s, 'shape': %s, }  \n", type, order, shape);
    return write_npy(1, header, data, size);
}

static const char *write_doubles(const char *shape, const double *values, size_t count)
{
    return write_array("'=f8'", "False", shape, values, count * sizeof *values);
}

static void reads_every_type_in_both_byte_orders(void)
{
    static const struct {
        const char *type;
        size_t size;
        const char *big_endian;
        double value;
    } cases[] = {{"b1", 1, "\1", 1},
                 {"i1", 1, "\x80", -128},
                 {"u1", 1, "\xFF", 255},
                 {"i2", 2, "\xFF\xFE", -2},
                 {"u2", 2, "\xFF\xFE", 65534},
                 {"i4", 4, "\0\1\0\2", 65538},
                 {"u4", 4, "\x80\0\0\0", 0x1p31},
                 {"i8", 8, "\x80\0\0\0\0\0\0\0", -0x1p63},
                 {"u8", 8, "\x80\0\0\0\0\0\0\0", 0x1p63},
                 {"f2", 2, "\xB6\0", -0.375},
                 {"f2", 2, "\0\1", 0x1p-24},
                 {"f4", 4, "\x3F\x40\0\0", 0.75},
                 {"f8", 8, "\x3F\xB9\x99\x99\x99\x99\x99\x9A", 0.1}};
    for (size_t c = 0; c < 2 * sizeof cases / sizeof cases[0]; c++) {
        const size_t size = cases[c / 2].size;
        char data[4 * 8] = {0};
        char type[8];
        for (size_t b = 0; b < size; b++)
            data[2 * size + b] = cases[c / 2].big_endian[c % 2 ? b : size - 1 - b];
        snprintf(type, sizeof type, "'%c%s'", c % 2 ? '>' : '<', cases[c / 2].type);
        double values[ROOM] = {0};
        REQUIRE_OK(read_design(write_array(type, "False", "(2, 2)", data, 4 * size), VALUES_FINITE, values, ROOM));
        ASSERT_CLOSE(values[2], cases[c / 2].value, 0);
        CU_ASSERT(values[1] == 0 && values[3] == 0);
    }
}

static void reads_every_version(void)
{
    for (int version = 1; version <= 3; version++) {
        double values[ROOM] = {0};
        const char *header = "{\"shape\":(2L,2L,),\"fortran_order\":False,\"descr\":\"|u1\"}\n";
        REQUIRE_OK(read_design(write_npy(version, header, "\0\0\1\0", 4), VALUES_DENSITY, values, ROOM));
        CU_ASSERT(values[1] == 0 && values[2] == 1);
    }
}

/* The array is larger than the reader's block. */
static void reads_planes_in_either_order(void)
{
    enum { NX = 70, NY = 90, NZ = 50, FIRST = 3, COUNT = 66 };
    static int32_t data[NX * NY * NZ];
    static double values[COUNT * NY * NZ];
    for (int fortran = 0; fortran < 2; fortran++) {
        for (int p = 0; p < NX * NY * NZ; p++)
            data[fortran ? p / (NY * NZ) + NX * (p / NZ % NY + NY * (p % NZ)) : p] = p;
        struct design_file *file = NULL;
        REQUIRE_OK(design_open(
            &file, write_array("'=i4'", fortran ? "True" : "False", "(70, 90, 50)", data, sizeof data), VALUES_FINITE));
        const struct grid grid = *design_grid(file);
        CU_ASSERT(grid.dim == 3 && grid.n[0] == NX && grid.n[1] == NY && grid.n[2] == NZ);
        REQUIRE_OK(design_read(file, values, FIRST, COUNT));
        int wrong = 0;
        for (int p = 0; p < COUNT * NY * NZ; p++)
            wrong += values[p] != FIRST * NY * NZ + p;
        CU_ASSERT_EQUAL(wrong, 0);
        ASSERT_FAILS(design_read(file, values, NX - 1, 2), STARCELL_ERR_ARGUMENT, "has 70");
        design_close(file);
    }
}

static void assert_refused(const char *path, const char *part)
{
    double values[ROOM];
    ASSERT_FAILS(read_design(path, VALUES_DENSITY, values, ROOM), STARCELL_ERR_FORMAT, part);
}

static void refuses_what_is_no_design(void)
{
    const double zeros[8] = {0};
    assert_refused(write_doubles("(4,)", zeros, 4), "has the shape (4); a grid has 2 or 3 axes");
    assert_refused(write_doubles("()", zeros, 1), "has the shape ()");
    assert_refused(write_doubles("(4, 1, 1)", zeros, 4), "has the shape (4, 1, 1)");
    assert_refused(write_doubles("(4294967298, 2)", zeros, 4), "has the shape (4294967298, 2)");
    assert_refused(write_doubles("(2, -2)", zeros, 4), "broken .npy header");
    assert_refused(write_doubles("(2, 3)", zeros, 5), "is truncated");
    assert_refused(write_doubles("(2, 2)", zeros, 5), "more than one array");
    assert_refused(write_array("'<c8'", "False", "(2, 2)", zeros, 32), "data type '<c8'; it must be real");
    assert_refused(write_array("'|O'", "False", "(2, 2)", zeros, 32), "data type '|O'");
    assert_refused(write_array("[('a', '<f8')]", "False", "(2, 2)", zeros, 32), "data type [('a', '<f8')]");
    assert_refused(write_npy(4, "{}", "", 0), "version 4");
    assert_refused(write_string("a.npz", "PK\3\4 and more"), "numpy.save");
    assert_refused(write_string("a.npy", "0.5 0.5\n0.5 0.5\n"), "neither a NetCDF result nor a .npy array");
    assert_refused(temp_path("none.npy"), "none.npy: No such file");
    assert_refused(temp_path("."), "it is a folder");

    size_t size = 0;
    const char *whole = read_file(write_doubles("(2, 2)", zeros, 4), &size);
    for (size_t cut = 0; cut < size; cut++)
        assert_refused(write_bytes("cut.npy", whole, cut), "cut.npy");
}

static void checks_values(void)
{
    double data[12] = {-1e-9, 1 + 1e-7, 0.5};
    double values[ROOM] = {0};
    REQUIRE_OK(read_design(write_doubles("(2, 3, 2)", data, 12), VALUES_DENSITY, values, ROOM));
    CU_ASSERT(values[0] == 0 && values[1] == 1 && values[2] == 0.5);
    data[10] = 1.001;
    assert_refused(write_doubles("(2, 3, 2)", data, 12), "holds 1.001 at [1, 2, 0]; a density must lie in [0, 1]");
    REQUIRE_OK(read_design(temp_path("array.npy"), VALUES_FINITE, values, ROOM));
    CU_ASSERT(values[0] == -1e-9 && values[10] == 1.001);
    data[5] = NAN;
    assert_refused(write_doubles("(3, 4)", data, 12), "holds NaN at [1, 1]");
    data[5] = INFINITY;
    ASSERT_FAILS(read_design(write_doubles("(3, 4)", data, 12), VALUES_FINITE, values, ROOM), STARCELL_ERR_FORMAT,
                 "holds inf at [1, 1]; it must be finite");
}

static void writes_planes_as_they_come(void)
{
    const double data[6] = {0, 0.1, 0.2, 0.3, 0.4, -5};
    const char *path = write_string("out.npy", "earlier");
    struct npy_writer *writer = NULL;
    REQUIRE_OK(npy_create(&writer, path, &(struct grid){2, {3, 2, 1}, {1, 1, 1}, false}));
    REQUIRE_OK(npy_write(writer, data, 0, 1));
    ASSERT_FAILS(npy_write(writer, data, 2, 1), STARCELL_ERR_ARGUMENT, "plane 1 of 3 is next");
    ASSERT_FAILS(npy_finish(writer), STARCELL_ERR_ARGUMENT, "only 1 of 3 planes");
    REQUIRE_OK(npy_write(writer, data + 2, 1, 2));
    CU_ASSERT_STRING_EQUAL(read_file(path, NULL), "earlier");
    REQUIRE_OK(npy_finish(writer));
    npy_destroy(writer);

    size_t size = 0;
    ASSERT_CONTAINS(read_file(path, &size) + 10, "f8', 'fortran_order': False, 'shape': (3, 2), }");
    CU_ASSERT_EQUAL(size, 128 + sizeof data);
    double values[ROOM] = {0};
    REQUIRE_OK(read_design(path, VALUES_FINITE, values, ROOM));
    for (int p = 0; p < 6; p++)
        ASSERT_CLOSE(values[p], data[p], 0);
}

int main(void)
{
    const struct test tests[] = {TEST(reads_every_type_in_both_byte_orders),
                                 TEST(reads_every_version),
                                 TEST(reads_planes_in_either_order),
                                 TEST(refuses_what_is_no_design),
                                 TEST(checks_values),
                                 TEST(writes_planes_as_they_come)};
    return RUN_TESTS("npy", tests);
}
