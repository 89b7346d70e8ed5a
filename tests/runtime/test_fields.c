/* Tiles, halos, sums and fused tasks. test_ranks.sh runs this on several ranks too. */
#include "base/error.h"
#include "runtime/context.h"
#include "runtime/field/parking.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"
#include "runtime/task/reduction.h"
#include "runtime/task/task.h"
#include "tests/context.h"

#include <math.h>
#include <stdlib.h>

enum { PLANES = 13, COLUMNS = 3 };

static double pattern(int x, int z)
{
    return 1.0 / (1 + wrap_index(x, PLANES)) + 100 * z;
}

static int fill(void *values, int first, int count, void *scale)
{
    for (int i = 0; i < count * COLUMNS; i++)
        ((double *)values)[i] = *(double *)scale * pattern(first + i / COLUMNS, i % COLUMNS);
    return STARCELL_OK;
}

static struct field *make_field(int slabs, double scale)
{
    struct field *field = NULL;
    const struct shape shape = {PLANES, 1, 1, COLUMNS, PRECISION_DOUBLE, 0, 0};
    REQUIRE_OK(field_create_tiled(&field, test_context(),
                                  slabs ? tiling_split(context_ranks(test_context()), PLANES, slabs)
                                        : tiling_replicate(context_ranks(test_context()), PLANES),
                                  shape, ON_HOST));
    REQUIRE_OK(field_visit(field, ACCESS_WRITE, fill, &scale));
    return field;
}

static void shift_cpu(const struct kernel_call *call)
{
    for (int x = call->first; x < call->first + call->count; x++)
        for (int z = 0; z < COLUMNS; z++)
            ((double *)plane_at(&call->operands[0], x))[z] =
                ((double *)plane_at(&call->operands[1], x + *(const int *)call->arguments))[z];
}

static void measure_cpu(const struct kernel_call *call)
{
    for (int x = call->first; x < call->first + call->count; x++) {
        double *partial = plane_at(&call->operands[0], x);
        partial[0] = partial[1] = *(double *)plane_at(&call->operands[1], x);
    }
}

/* The record is a gate followed by a count. */
static void count_cpu(const struct kernel_call *call)
{
    int *record = own_planes(call, 0);
    record[0] = ++record[1] == 7;
}

static struct codelet shift_codelet = {.name = "test_shift", .cpu = shift_cpu};
REGISTER_CODELET(shift_codelet)
static struct codelet measure_codelet = {.name = "test_measure", .cpu = measure_cpu};
REGISTER_CODELET(measure_codelet)
static struct codelet count_codelet = {.name = "test_count", .cpu = count_cpu};
REGISTER_CODELET(count_codelet)

static int submit_shift(struct field *to, const struct field *from, int by)
{
    const struct operand operands[] = {{to, ACCESS_WRITE, 0, 0},
                                       {from, ACCESS_READ, by < 0 ? -by : 0, by > 0 ? by : 0}};
    return submit_tasks(&shift_codelet, operands, 2, &by, sizeof by);
}

struct expectation {
    double scale;
    int shift, next_plane, wrong;
};

static int compare(void *values, int first, int count, void *closure)
{
    struct expectation *expected = closure;
    expected->wrong += first != expected->next_plane;
    expected->next_plane = first + count;
    for (int i = 0; i < count * COLUMNS; i++)
        expected->wrong +=
            ((double *)values)[i] != expected->scale * pattern(first + i / COLUMNS + expected->shift, i % COLUMNS);
    return STARCELL_OK;
}

static void expect(const struct field *field, double scale, int shift)
{
    struct expectation expected = {scale, shift, 0, 0};
    REQUIRE_OK(field_stream(field, compare, &expected));
    CU_ASSERT_EQUAL(expected.wrong, 0);
    CU_ASSERT_EQUAL(expected.next_plane, ranks_self(context_ranks(test_context())) == 0 ? PLANES : 0);
}

static void any_range_of_planes_arrives(void)
{
    for (int slabs = 0; slabs < 16; slabs++) {
        struct field *from = make_field(slabs / 4, 1), *to = make_field(slabs % 4, 0);
        for (int shift = -15; shift <= 15; shift += 2) {
            REQUIRE_OK(submit_shift(to, from, shift));
            expect(to, 1, shift);
        }
        field_destroy(to);
        field_destroy(from);
    }
}

static void a_parked_field_keeps_its_values_and_takes_no_task(void)
{
    struct field *from = make_field(2, 3), *to = make_field(1, 0), *field = NULL;
    REQUIRE_OK(field_create(&field, test_context(), field_tiling(from), field_shape(from), ON_DEVICE));
    REQUIRE_OK(submit_copy(field, from));
    for (int shift = 0; shift < 3; shift++) {
        REQUIRE_OK(field_park(field));
        CU_ASSERT_EQUAL(submit_shift(to, field, shift), STARCELL_ERR_RUNTIME);
        ASSERT_CONTAINS(error_message(), "is parked");
        CU_ASSERT_EQUAL(field_visit(field, ACCESS_READ, NULL, NULL), STARCELL_ERR_RUNTIME);
        CU_ASSERT_EQUAL(field_stream(field, NULL, NULL), STARCELL_ERR_RUNTIME);
        REQUIRE_OK(field_unpark(field));
        REQUIRE_OK(submit_shift(to, field, shift));
        expect(to, 3, shift);
    }
    field_destroy(field);
    field_destroy(to);
    field_destroy(from);
}

static void a_halo_travels_again_only_after_a_change(void)
{
    struct field *from = make_field(1, 1), *to = make_field(1, 0), *other = make_field(2, 5);
    REQUIRE_OK(submit_shift(to, from, 1));
    const double messages = context_traffic(test_context()).messages;
    REQUIRE_OK(submit_shift(to, from, 1));
    CU_ASSERT_EQUAL(context_traffic(test_context()).messages, messages);
    REQUIRE_OK(submit_copy(from, other));
    REQUIRE_OK(submit_shift(to, from, 1));
    CU_ASSERT_EQUAL(context_traffic(test_context()).messages,
                    messages + (ranks_count(context_ranks(test_context())) > 1));
    expect(to, 5, 1);
    field_destroy(other);
    field_destroy(to);
    field_destroy(from);
}

static void sums_follow_the_order_of_planes(void)
{
    double in_order = 0;
    for (int x = 0; x < PLANES; x++)
        in_order += pattern(x, 0);
    for (int slabs = 1; slabs <= 6; slabs++) {
        struct field *field = make_field(slabs, 1);
        struct reduction reduction;
        double totals[2] = {NAN, NAN};
        REQUIRE_OK(reduction_create(&reduction, field, 2, 1));
        const struct operand operands[] = {{reduction.partial, ACCESS_WRITE, 0, 0}, {field, ACCESS_READ, 0, 0}};
        REQUIRE_OK(submit_tasks(&measure_codelet, operands, 2, NULL, 0));
        REQUIRE_OK(submit_reduction(&reduction));
        REQUIRE_OK(reduction_read(&reduction, totals));
        ASSERT_NEAR(totals[0], in_order, 0);
        ASSERT_NEAR(totals[1], 1, 0);
        reduction_destroy(&reduction);
        field_destroy(field);
    }
}

static int submit_count(void *record)
{
    return submit_tasks(&count_codelet, &(struct operand){record, ACCESS_UPDATE, 0, 0}, 1, NULL, 0);
}

static void a_closed_gate_ends_a_loop_and_skips_tasks(void)
{
    struct field *record = NULL;
    int before[2], after[2];
    REQUIRE_OK(field_create_record(&record, test_context(), sizeof before, ON_HOST));
    REQUIRE_OK(submit_zero(record));
    tasks_set_gate(test_context(), record);
    REQUIRE_OK(submit_count(record));
    REQUIRE_OK(field_request_record(record));
    REQUIRE_OK(submit_fused_loop(test_context(), &count_codelet, submit_count, record));
    REQUIRE_OK(submit_count(record));
    REQUIRE_OK(field_request_record(record));
    tasks_set_gate(test_context(), NULL);
    REQUIRE_OK(field_collect_record(record, before, sizeof before));
    REQUIRE_OK(field_collect_record(record, after, sizeof after));
    CU_ASSERT_EQUAL(before[1], 1);
    CU_ASSERT_EQUAL(after[1], 7);
    field_destroy(record);
}

static int fail_on_last_plane(void *values, int first, int count, void *closure)
{
    (void)values, (void)closure;
    return first + count == PLANES ? fail(STARCELL_ERR_FORMAT, "plane %d is broken", PLANES - 1) : STARCELL_OK;
}

static void one_rank_s_failure_reaches_all(void)
{
    struct field *field = make_field(2, 1);
    CU_ASSERT_EQUAL(field_visit(field, ACCESS_READ, fail_on_last_plane, NULL), STARCELL_ERR_FORMAT);
    ASSERT_CONTAINS(error_message(), "plane 12 is broken");
    CU_ASSERT_EQUAL(field_stream(field, fail_on_last_plane, NULL), STARCELL_ERR_FORMAT);
    field_destroy(field);
}

static void too_much_memory_is_refused_with_both_figures(void)
{
    REQUIRE_OK(context_check_memory(test_context(), (struct memory_amount){1e6, 1e6}));
    CU_ASSERT_EQUAL(
        context_check_memory(test_context(),
                             (struct memory_amount){ranks_self(context_ranks(test_context())) == 0 ? 1e15 : 0, 0}),
        STARCELL_ERR_RESOURCES);
    ASSERT_CONTAINS(error_message(), "1000000000000000 bytes");
    ASSERT_CONTAINS(error_message(), "are available");
}

int main(void)
{
    if (start_test_context((struct context_request){.device = DEVICE_CPU, .gpu_index = -1}) != STARCELL_OK)
        return EXIT_FAILURE;
    const struct test tests[] = {TEST(any_range_of_planes_arrives),
                                 TEST(a_halo_travels_again_only_after_a_change),
                                 TEST(sums_follow_the_order_of_planes),
                                 TEST(a_closed_gate_ends_a_loop_and_skips_tasks),
                                 TEST(a_parked_field_keeps_its_values_and_takes_no_task),
                                 TEST(one_rank_s_failure_reaches_all),
                                 TEST(too_much_memory_is_refused_with_both_figures)};
    const int status = RUN_TESTS("fields", tests);
    stop_test_context();
    ranks_stop();
    return status;
}
