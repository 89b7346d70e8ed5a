/* Indices beyond 2^32, on arrays and files of which only the ends take room. */
#include "tests/context.h"
#include "tests/io/support.h"

#include "codelets/operator/operator.h"
#include "codelets/operator/operator_arguments.h"
#include "physics/element.h"
#include "runtime/context.h"
#include "runtime/field/borrowed.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/task.h"

#include <fcntl.h>
#include <math.h>
#include <netcdf.h>
#include <starpu.h>
#include <sys/mman.h>

/* A 2D displacement has 2^32 values after 32768 planes. The last three planes hold a pattern. */
enum { ROW_LENGTH = 1 << 16, MANY_PLANES = 32768 + 4, FEW_PLANES = 4, FILLED = 3, ARRAYS = OPERATOR_X + 1 };

struct product {
    struct shape shapes[ARRAYS];
    char *arrays[ARRAYS];
    struct element_matrix element;
};

static size_t bytes_before(struct shape shape, int plane)
{
    return shape_plane_bytes(shape) * (size_t)plane;
}

static char *reserve(size_t bytes)
{
    void *memory = NULL;
#ifdef STARCELL_HAVE_HIP
    if (context_has_gpu(test_context()))
        return hipMalloc(&memory, bytes) == hipSuccess && hipMemset(memory, 0, bytes) == hipSuccess ? memory : NULL;
#endif
    memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void release(char *memory, size_t bytes)
{
#ifdef STARCELL_HAVE_HIP
    if (context_has_gpu(test_context())) {
        REQUIRE(hipFree(memory) == hipSuccess);
        return;
    }
#endif
    REQUIRE(munmap(memory, bytes) == 0);
}

static void move(void *to, const void *from, size_t bytes)
{
#ifdef STARCELL_HAVE_HIP
    if (context_has_gpu(test_context())) {
        REQUIRE(hipMemcpy(to, from, bytes, hipMemcpyDefault) == hipSuccess);
        return;
    }
#endif
    memcpy(to, from, bytes);
}

/* A task would take its whole slab, so this one hands the kernel the last plane but one. */
static void multiply_one_plane(const struct kernel_call *task)
{
    const struct product *product = *(const struct product *const *)task->arguments;
    const struct operator_arguments arguments = {.mode = OPERATOR_PRODUCT, .element = &product->element};
    struct segment segments[ARRAYS];
    struct planes operands[OPERATOR_SUM + 1] = {0};
    for (int i = 0; i < ARRAYS; i++) {
        segments[i] = (struct segment){product->arrays[i], 0, product->shapes[i].planes};
        operands[i] = (struct planes){product->shapes[i], &segments[i], 1};
    }
    for (const struct codelet *codelet = codelet_list(); codelet; codelet = codelet->next)
        if (strcmp(codelet->name, "stiffness_product") == 0)
            codelet->cpu(&(struct kernel_call){segments[0].count - 2, 1, operands, &arguments, NULL, NULL});
}

static struct codelet one_plane_codelet = {.name = "one_plane", .cpu = multiply_one_plane};
REGISTER_CODELET(one_plane_codelet)

static void multiply_on_cpu(const struct product *product)
{
    struct field *record = NULL;
    REQUIRE_OK(field_create_record(&record, test_context(), 1, ON_HOST));
    REQUIRE_OK(
        submit_tasks(&one_plane_codelet, &(struct operand){record, ACCESS_WRITE, 0, 0}, 1, &product, sizeof(void *)));
    field_destroy(record);
}

static void multiply_on_gpu(const struct product *product)
{
    struct field *fields[ARRAYS];
    for (int i = 0; i < ARRAYS; i++)
        REQUIRE_OK(field_borrow(&fields[i], test_context(), product->shapes[i], product->arrays[i]));
    REQUIRE_OK(submit_product(fields[OPERATOR_OUT], (struct stiffness){&product->element, fields[OPERATOR_SCALE]},
                              fields[OPERATOR_X], NULL));
    for (int i = 0; i < ARRAYS; i++)
        field_destroy(fields[i]);
}

static void force_near_the_end(int planes, float force[2 * ROW_LENGTH])
{
    static float pattern[FILLED * 2 * ROW_LENGTH];
    for (int i = 0; i < COUNT_OF(pattern); i++)
        pattern[i] = (float)(1 + sin(i));
    struct product product;
    product.element = element_matrix_of(&(struct element){
        {2, {planes, ROW_LENGTH, 1}, {1, 1, 1}, false}, ELEMENT_Q1, linear_law_of(LAW_ELASTIC, 2, 0.3), 0});
    for (int i = 0; i < ARRAYS; i++) {
        const struct shape shape = {planes, i == OPERATOR_SCALE ? 1 : 2, 1, ROW_LENGTH, PRECISION_SINGLE, 0, 0};
        product.shapes[i] = shape;
        product.arrays[i] = reserve(bytes_before(shape, planes));
        if (!product.arrays[i])
            skip_test("needs 43 GB of address space, or of memory on a GPU");
        if (i != OPERATOR_OUT)
            move(product.arrays[i] + bytes_before(shape, planes - FILLED), pattern, bytes_before(shape, FILLED));
    }
    (context_has_gpu(test_context()) ? multiply_on_gpu : multiply_on_cpu)(&product);
    REQUIRE_OK(context_wait(test_context()));
    const struct shape out = product.shapes[OPERATOR_OUT];
    move(force, product.arrays[OPERATOR_OUT] + bytes_before(out, planes - 2), shape_plane_bytes(out));
    for (int i = 0; i < ARRAYS; i++)
        release(product.arrays[i], bytes_before(product.shapes[i], planes));
}

static void the_product_is_that_of_a_short_grid(void)
{
    static float found[2 * ROW_LENGTH], expected[2 * ROW_LENGTH];
    force_near_the_end(FEW_PLANES, expected);
    force_near_the_end(MANY_PLANES, found);
    double largest = 0, difference = 0;
    for (int i = 0; i < COUNT_OF(found); i++) {
        largest = fmax(largest, fabsf(expected[i]));
        difference += fabsf(found[i] - expected[i]);
    }
    CU_ASSERT(largest > 0.1);
    ASSERT_NEAR(difference / COUNT_OF(found), 0, 1e-7);
}

enum { NX = 1 << 16, NY = 257, NZ = 256 };

/* The file's very last value is its only 1. */
static void assert_last_value_is_found(const char *path)
{
    static double plane[NY * NZ];
    struct design_file *file = NULL;
    REQUIRE_OK(design_open(&file, path, VALUES_DENSITY));
    CU_ASSERT_EQUAL(grid_points(design_grid(file)), 4311744512);
    REQUIRE_OK(design_read(file, plane, NX - 1, 1));
    CU_ASSERT(plane[NY * NZ - 2] == 0 && plane[NY * NZ - 1] == 1);
    design_close(file);
}

static void an_array_is_read_to_its_end(void)
{
    char header[128 + 1];
    snprintf(header, sizeof header, "\223NUMPY\1%cv%c%-117s\n", 0, 0,
             "{'descr': '|u1', 'fortran_order': False, 'shape': (65536, 257, 256), }");
    const char *path = write_bytes("huge.npy", header, 128);
    const int file = open(path, O_WRONLY);
    REQUIRE(pwrite(file, "\1", 1, 128 + (off_t)NX * NY * NZ - 1) == 1 && close(file) == 0);
    assert_last_value_is_found(path);
}

static void a_result_is_read_to_its_end(void)
{
    const char *path = temp_path("huge.nc"), *const names[] = {"frame", "nx", "ny", "nz"};
    const size_t lengths[] = {NC_UNLIMITED, NX, NY, NZ};
    int file = 0, dimensions[4], density = 0;
    REQUIRE(nc_create(path, NC_64BIT_DATA, &file) == NC_NOERR && nc_set_fill(file, NC_NOFILL, NULL) == NC_NOERR);
    for (int i = 0; i < 4; i++)
        nc_def_dim(file, names[i], lengths[i], &dimensions[i]);
    nc_def_var(file, "density", NC_FLOAT, 4, dimensions, &density);
    nc_enddef(file);
    nc_put_var1_float(file, density, (size_t[]){0, NX - 1, NY - 1, NZ - 1}, &(float){1});
    REQUIRE(nc_close(file) == NC_NOERR);
    assert_last_value_is_found(path);
}

int main(void)
{
    const struct test tests[] = {TEST(the_product_is_that_of_a_short_grid), TEST(an_array_is_read_to_its_end),
                                 TEST(a_result_is_read_to_its_end)};
    REQUIRE_OK(start_test_context((struct context_request){.gpu_index = -1}));
    const int status = RUN_TESTS("huge", tests);
    stop_test_context();
    ranks_stop();
    return status;
}
