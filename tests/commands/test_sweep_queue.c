/* The queue of a sweep, with work that gives way. */
#include "base/error.h"
#include "commands/sweep_queue.h"
#include "tests/context.h"

enum { COUNT = 9, WIDTH = 4, CROWDED = 3 };

static atomic_int begun[COUNT + 1];
static int received[COUNT + 1];

/* One piece ends only once it has the machine to itself. */
static json_t *work(struct guest *guest, const atomic_bool *stops, const void *closure)
{
    (void)stops;
    (void)closure;
    begun[guest->number]++;
    guest->gave_way = guest->number == CROWDED && guest->seats > 1;
    return json_integer(guest->number);
}

static int receive(json_t *outcome, void *closure)
{
    (void)closure;
    received[json_integer_value(outcome)]++;
    return STARCELL_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the queue's type */
static int watch(int running, bool *stop, void *closure)
{
    (void)stop;
    (void)closure;
    CU_ASSERT(running <= WIDTH);
    return STARCELL_OK;
}

static void work_that_gives_way_begins_again_among_fewer(void)
{
    REQUIRE_OK(start_test_context((struct context_request){.device = DEVICE_CPU, .guests = WIDTH}));
    REQUIRE_OK(sweep_queue_run(&(struct sweep_queue){test_context(), COUNT, WIDTH, work, receive, watch, NULL}));
    for (int number = 1; number <= COUNT; number++) {
        CU_ASSERT_EQUAL(received[number], 1);
        CU_ASSERT(number == CROWDED ? begun[number] >= 2 && begun[number] <= WIDTH : begun[number] == 1);
    }
    stop_test_context();
}

int main(void)
{
    const struct test tests[] = {TEST(work_that_gives_way_begins_again_among_fewer)};
    return RUN_TESTS("sweep_queue", tests);
}
