/* Contexts that share memory wait for each other, and one gives way where all would wait for ever. */
#include "runtime/field/budget.h"
#include "tests/harness.h"

#include <sched.h>
#include <stdatomic.h>

struct claimant {
    struct budget *budget;
    struct claim claim;
    struct memory_amount wanted;
    pthread_t thread;
    atomic_bool has_it;
};

static void *claim_later(void *closure)
{
    struct claimant *claimant = closure;
    claimant->has_it = budget_claim(claimant->budget, &claimant->claim, claimant->wanted);
    return NULL;
}

static void open_budget(struct budget *budget)
{
    budget_init(budget);
    budget->total = (struct memory_amount){1000, 100};
}

static void await_waiting_holder(struct budget *budget)
{
    for (int waiting = 0; waiting == 0; sched_yield()) {
        pthread_mutex_lock(&budget->lock);
        waiting = budget->waiting_holders;
        pthread_mutex_unlock(&budget->lock);
    }
}

static void a_claim_only_rises_and_alone_takes_all(void)
{
    struct budget budget;
    struct claim claim = {0};
    open_budget(&budget);
    CU_ASSERT(budget_claim(&budget, &claim, (struct memory_amount){1000, 10}));
    CU_ASSERT(budget_claim(&budget, &claim, (struct memory_amount){5, 100}));
    CU_ASSERT(budget.claimed.host_bytes == 1000 && budget.claimed.device_bytes == 100);
    budget_release(&budget, &claim);
    CU_ASSERT(budget.claimed.host_bytes == 0 && budget.claimed.device_bytes == 0 && budget.holders == 0);
    budget_destroy(&budget);
}

static void the_last_to_wait_gives_way(void)
{
    const struct memory_amount wishes[] = {{700, 0}, {300, 70}};
    for (int kind = 0; kind < 2; kind++) {
        struct budget budget;
        struct claim own = {0};
        struct claimant other = {.budget = &budget, .wanted = wishes[kind]};
        open_budget(&budget);
        REQUIRE(budget_claim(&budget, &own, (struct memory_amount){300, 30}));
        REQUIRE(budget_claim(&budget, &other.claim, (struct memory_amount){300, 30}));
        REQUIRE(pthread_create(&other.thread, NULL, claim_later, &other) == 0);
        await_waiting_holder(&budget);
        CU_ASSERT(budget_claim(&budget, &own, (struct memory_amount){310, 30}));
        CU_ASSERT_FALSE(budget_claim(&budget, &own, wishes[kind]));
        CU_ASSERT_FALSE(other.has_it);
        budget_release(&budget, &own);
        pthread_join(other.thread, NULL);
        CU_ASSERT(other.has_it && budget.claimed.host_bytes == wishes[kind].host_bytes);
        budget_destroy(&budget);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(a_claim_only_rises_and_alone_takes_all), TEST(the_last_to_wait_gives_way)};
    return RUN_TESTS("budget", tests);
}
