/* Contexts that are open together, and dry runs. test_ranks.sh runs this on several ranks too. */
#include "base/error.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"
#include "tests/harness.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { PLANES = 48, COLUMNS = 5, WORKERS = 2 };
enum { TINY = 100, LARGE = 1 << 24 };

static struct context *open_on(enum device_choice device, size_t voxels)
{
    struct context *context = NULL;
    REQUIRE_OK(context_create(&context));
    REQUIRE_OK(context_start(context, &(struct context_request){.device = device, .gpu_index = -1, .voxels = voxels}));
    return context;
}

static int create(struct field **field, struct context *context, int slabs, enum residence residence)
{
    const struct shape shape = {PLANES, 1, 1, COLUMNS, PRECISION_DOUBLE, 0, 0};
    return field_create_tiled(field, context, tiling_split(context_ranks(context), PLANES, slabs), shape, residence);
}

static int number_planes(void *values, int first, int count, void *closure)
{
    (void)closure;
    for (int x = 0; x < count; x++)
        for (int z = 0; z < COLUMNS; z++)
            ((double *)values)[x * COLUMNS + z] = first + x;
    return STARCELL_OK;
}

static int check_planes(void *values, int first, int count, void *shift)
{
    for (int i = 0; i < count * COLUMNS; i++)
        if (((double *)values)[i] != (first + i / COLUMNS + *(int *)shift) % PLANES)
            return fail(STARCELL_ERR_FORMAT, "plane %d is wrong", first + i / COLUMNS);
    return STARCELL_OK;
}

static struct field *numbered_field(struct context *context, int slabs)
{
    struct field *field = NULL;
    REQUIRE_OK(create(&field, context, slabs, ON_HOST));
    REQUIRE_OK(field_visit(field, ACCESS_WRITE, number_planes, NULL));
    return field;
}

static void close_with(struct field *field)
{
    struct context *context = field_context(field);
    field_destroy(field);
    context_destroy(context);
}

static sem_t task_began, task_may_end;

static void block_cpu(const struct kernel_call *call)
{
    (void)call;
    sem_post(&task_began);
    sem_wait(&task_may_end);
}

static void fail_cpu(const struct kernel_call *call)
{
    (void)call;
    kernel_failed("a kernel", "as the test asked");
}

static void shift_cpu(const struct kernel_call *call)
{
    for (int x = call->first; x < call->first + call->count; x++)
        for (int z = 0; z < COLUMNS; z++)
            ((double *)plane_at(&call->operands[0], x))[z] = ((double *)plane_at(&call->operands[1], x + 1))[z];
}

static struct codelet block_codelet = {.name = "test_block", .cpu = block_cpu};
REGISTER_CODELET(block_codelet)
static struct codelet fail_codelet = {.name = "test_fail", .cpu = fail_cpu};
REGISTER_CODELET(fail_codelet)
static struct codelet shift_codelet = {.name = "test_shift", .cpu = shift_cpu};
REGISTER_CODELET(shift_codelet)

static int submit_on(struct codelet *codelet, struct field *field)
{
    return submit_tasks(codelet, &(struct operand){field, ACCESS_UPDATE, 0, 0}, 1, NULL, 0);
}

/* Moves the planes down by one, and reads `reach` planes to either side for that. */
static int submit_shift(struct field *to, const struct field *from, int reach)
{
    const struct operand operands[] = {{to, ACCESS_WRITE, 0, 0}, {from, ACCESS_READ, reach, reach}};
    return submit_tasks(&shift_codelet, operands, COUNT_OF(operands), NULL, 0);
}

static void a_large_context_after_a_tiny_one_runs_on_all_workers(void)
{
    struct field *tiny = numbered_field(open_on(DEVICE_CPU, TINY), 1);
    struct field *large = numbered_field(open_on(DEVICE_CPU, LARGE), WORKERS);
    CU_ASSERT_EQUAL(context_cpu_workers(field_context(tiny)), 1);
    REQUIRE(context_cpu_workers(field_context(large)) == WORKERS);
    REQUIRE_OK(submit_on(&block_codelet, large));
    for (int i = 0; i < WORKERS; i++)
        sem_wait(&task_began);
    for (int i = 0; i < WORKERS; i++)
        sem_post(&task_may_end);
    REQUIRE_OK(field_visit(tiny, ACCESS_READ, check_planes, &(int){0}));
    close_with(tiny);
    close_with(large);
}

static void a_wait_passes_another_context_s_blocked_task(void)
{
    struct field *blocked = numbered_field(open_on(DEVICE_CPU, TINY), 1);
    struct field *other = numbered_field(open_on(DEVICE_CPU, TINY), 1), *shifted = NULL;
    REQUIRE_OK(submit_on(&block_codelet, blocked));
    sem_wait(&task_began);
    REQUIRE_OK(create(&shifted, field_context(other), 1, ON_HOST));
    REQUIRE_OK(submit_shift(shifted, other, 1));
    REQUIRE_OK(context_wait(field_context(other)));
    REQUIRE_OK(field_visit(shifted, ACCESS_READ, check_planes, &(int){1}));
    field_destroy(shifted);
    close_with(other);
    sem_post(&task_may_end);
    close_with(blocked);
}

static void a_failure_stays_in_its_context(void)
{
    if (ranks_count(ranks_world()) > 1)
        skip_test("a failure ends a job on several ranks");
    struct field *failing = numbered_field(open_on(DEVICE_CPU, TINY), 1);
    struct field *sound = numbered_field(open_on(DEVICE_CPU, TINY), 1);
    REQUIRE_OK(submit_on(&fail_codelet, failing));
    CU_ASSERT_EQUAL(context_wait(field_context(failing)), STARCELL_ERR_RUNTIME);
    ASSERT_CONTAINS(error_message(), "a kernel failed: as the test asked");
    REQUIRE_OK(submit_zero(sound));
    REQUIRE_OK(context_wait(field_context(sound)));
    close_with(sound);
    CU_ASSERT_EQUAL(context_wait(field_context(failing)), STARCELL_ERR_RUNTIME);
    close_with(failing);
}

static void meters_count_only_their_own_context(void)
{
    struct context *busy = open_on(DEVICE_CPU, TINY), *idle = open_on(DEVICE_CPU, TINY);
    struct field *from = numbered_field(busy, 1), *to = numbered_field(busy, 1);
    context_set_timing(idle, true, false);
    REQUIRE_OK(submit_shift(to, from, 1));
    context_set_timing(busy, true, false);
    REQUIRE_OK(submit_shift(from, to, 1));
    REQUIRE_OK(context_wait(busy));
    CU_ASSERT_EQUAL(context_codelet_time(busy, &shift_codelet).tasks, 1);
    CU_ASSERT_EQUAL(context_codelet_time(idle, &shift_codelet).tasks, 0);
    CU_ASSERT_EQUAL(context_traffic(busy).messages > 0, ranks_count(ranks_world()) > 1);
    CU_ASSERT_EQUAL(context_traffic(idle).messages, 0);
    CU_ASSERT(context_usage(busy).peak_host_bytes > 0);
    CU_ASSERT_EQUAL(context_usage(idle).peak_host_bytes, 0);
    context_destroy(idle);
    field_destroy(to);
    close_with(from);
}

struct rotation {
    struct field *fields[2];
    pthread_t thread;
    atomic_bool may_stop;
    int shift, status;
};

static int rotate_until_told(struct rotation *rotation)
{
    do {
        for (int i = 0; i < 2 * PLANES + 2; i++, rotation->shift++)
            TRY(submit_shift(rotation->fields[1 - i % 2], rotation->fields[i % 2], 1));
        TRY(field_visit(rotation->fields[0], ACCESS_READ, check_planes, &rotation->shift));
    } while (!ranks_any(field_ranks(rotation->fields[0]), rotation->may_stop));
    return STARCELL_OK;
}

static void *rotate_and_close(void *argument)
{
    struct rotation *rotation = argument;
    rotation->status = rotate_until_told(rotation);
    field_destroy(rotation->fields[1]);
    close_with(rotation->fields[0]);
    return NULL;
}

/* The second context restarts StarPU under the first, and the two end in any order. */
static void threads_work_through_a_restart(void)
{
    for (int round = 0; round < 4; round++) {
        struct rotation rotations[2] = {0};
        for (int i = 0; i < 2; i++) {
            struct context *context = open_on(DEVICE_CPU, TINY);
            rotations[i].fields[0] = numbered_field(context, 1 + i);
            rotations[i].fields[1] = numbered_field(context, 2);
            REQUIRE(pthread_create(&rotations[i].thread, NULL, rotate_and_close, &rotations[i]) == 0);
        }
        rotations[0].may_stop = rotations[1].may_stop = true;
        for (int i = 0; i < 2; i++) {
            pthread_join(rotations[i].thread, NULL);
            CU_ASSERT_EQUAL(rotations[i].status, STARCELL_OK);
        }
    }
}

static void device_fields_outlast_a_restart(void)
{
    struct context *context = open_on(DEVICE_AUTO, TINY);
    if (!context_has_gpu(context)) {
        context_destroy(context);
        skip_test("no GPU");
    }
    struct field *host = numbered_field(context, 2), *device = NULL, *unwritten = NULL;
    REQUIRE_OK(create(&device, context, 2, ON_DEVICE));
    REQUIRE_OK(create(&unwritten, context, 1, ON_DEVICE));
    REQUIRE_OK(submit_copy(unwritten, host));
    REQUIRE_OK(submit_copy(device, unwritten));
    field_destroy(unwritten);
    REQUIRE_OK(create(&unwritten, context, 1, ON_DEVICE));
    REQUIRE_OK(context_wait(context));
    const struct traffic before = context_traffic(context);
    CU_ASSERT(before.to_device_bytes >= context_usage(context).host_bytes && before.to_device_bytes > 0);

    struct context *other = open_on(DEVICE_CPU, LARGE);
    CU_ASSERT_EQUAL(context_traffic(context).to_device_bytes, before.to_device_bytes);
    CU_ASSERT_EQUAL(context_traffic(context).to_host_bytes, before.to_host_bytes);
    REQUIRE_OK(submit_copy(unwritten, device));
    REQUIRE_OK(field_visit(unwritten, ACCESS_READ, check_planes, &(int){0}));
    CU_ASSERT(context_traffic(context).to_host_bytes > before.to_host_bytes);
    CU_ASSERT_EQUAL(context_traffic(other).to_host_bytes, 0);
    context_destroy(other);
    field_destroy(unwritten);
    field_destroy(device);
    close_with(host);
}

struct stage {
    struct context *context;
    int reach;
    double record;
};

static int run_stage(void *closure)
{
    struct stage *stage = closure;
    struct field *fields[2] = {NULL, NULL}, *record = NULL;
    TRY(create(&fields[0], stage->context, 2, IN_STAGING));
    field_destroy(fields[0]);
    TRY(create(&fields[0], stage->context, 1, ON_HOST));
    TRY(create(&fields[1], stage->context, 1, ON_DEVICE));
    TRY(field_create_record(&record, stage->context, sizeof stage->record, ON_HOST));
    TRY(submit_zero(fields[0]));
    TRY(submit_shift(fields[1], fields[0], stage->reach));
    TRY(submit_shift(fields[0], fields[1], stage->reach));
    TRY(submit_zero(record));
    TRY(field_read_record(record, &stage->record, sizeof stage->record));
    field_destroy(record);
    field_destroy(fields[1]);
    field_destroy(fields[0]);
    return STARCELL_OK;
}

static void a_dry_run_finds_what_is_allocated(void)
{
    for (int reach = 1; reach <= 5; reach += 4) {
        struct field *kept = numbered_field(open_on(DEVICE_AUTO, TINY), 1);
        struct stage stage = {field_context(kept), reach, 1};
        const struct field_usage before = context_usage(stage.context);
        struct memory_amount need;
        REQUIRE_OK(context_dry_run(stage.context, run_stage, &stage, &need));
        CU_ASSERT_EQUAL(stage.record, 0);
        CU_ASSERT_EQUAL(context_usage(stage.context).peak_host_bytes, before.peak_host_bytes);
        CU_ASSERT_EQUAL(context_traffic(stage.context).messages, 0);
        REQUIRE_OK(run_stage(&stage));
        ASSERT_CLOSE(need.host_bytes, context_usage(stage.context).peak_host_bytes - before.host_bytes, 0);
        ASSERT_CLOSE(need.device_bytes, context_usage(stage.context).peak_device_bytes, 0);
        close_with(kept);
    }
}

int main(void)
{
    REQUIRE(setenv("STARPU_NCPU", "2", 1) == 0);
    REQUIRE(sem_init(&task_began, 0, 0) == 0 && sem_init(&task_may_end, 0, 0) == 0);
    REQUIRE_OK(ranks_start());
    const struct test tests[] = {TEST(a_large_context_after_a_tiny_one_runs_on_all_workers),
                                 TEST(a_wait_passes_another_context_s_blocked_task),
                                 TEST(a_failure_stays_in_its_context),
                                 TEST(meters_count_only_their_own_context),
                                 TEST(threads_work_through_a_restart),
                                 TEST(device_fields_outlast_a_restart),
                                 TEST(a_dry_run_finds_what_is_allocated)};
    const int status = RUN_TESTS("contexts", tests);
    ranks_stop();
    return status;
}
