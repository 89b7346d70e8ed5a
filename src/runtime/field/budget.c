#include "runtime/field/budget.h"

#include <math.h>

/* The rest is for what fields do not count, such as the workers' scratch memory. */
static const double SHARED_PART = 0.8;

void budget_init(struct budget *budget)
{
    *budget = (struct budget){0};
    pthread_mutex_init(&budget->lock, NULL);
    pthread_cond_init(&budget->changed, NULL);
}

void budget_destroy(struct budget *budget)
{
    pthread_cond_destroy(&budget->changed);
    pthread_mutex_destroy(&budget->lock);
}

static bool fits(double claimed, double more, double total)
{
    return more == 0 || claimed + more <= SHARED_PART * total;
}

/* Those that have begun go first. */
static bool may_take(const struct budget *budget, const struct claim *claim, struct memory_amount more)
{
    return budget->holders == claim->holds ||
           ((claim->holds || budget->waiting_holders == 0) &&
            fits(budget->claimed.host_bytes, more.host_bytes, budget->total.host_bytes) &&
            fits(budget->claimed.device_bytes, more.device_bytes, budget->total.device_bytes));
}

static void add(struct memory_amount *sum, double sign, struct memory_amount amount)
{
    sum->host_bytes += sign * amount.host_bytes;
    sum->device_bytes += sign * amount.device_bytes;
}

bool budget_claim(struct budget *budget, struct claim *claim, struct memory_amount wanted)
{
    const struct memory_amount more = {fmax(0, wanted.host_bytes - claim->amount.host_bytes),
                                       fmax(0, wanted.device_bytes - claim->amount.device_bytes)};
    pthread_mutex_lock(&budget->lock);
    budget->waiting_holders += claim->holds;
    while (!may_take(budget, claim, more) && !(claim->holds && budget->waiting_holders == budget->holders))
        pthread_cond_wait(&budget->changed, &budget->lock);
    const bool takes = may_take(budget, claim, more);
    budget->waiting_holders -= claim->holds;
    if (takes) {
        budget->holders += !claim->holds;
        claim->holds = true;
        add(&claim->amount, 1, more);
        add(&budget->claimed, 1, more);
    }
    pthread_cond_broadcast(&budget->changed);
    pthread_mutex_unlock(&budget->lock);
    return takes;
}

void budget_release(struct budget *budget, struct claim *claim)
{
    pthread_mutex_lock(&budget->lock);
    budget->holders -= claim->holds;
    add(&budget->claimed, -1, claim->amount);
    *claim = (struct claim){0};
    pthread_cond_broadcast(&budget->changed);
    pthread_mutex_unlock(&budget->lock);
}
