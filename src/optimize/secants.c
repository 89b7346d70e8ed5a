#include "optimize/secants.h"

#include "base/error.h"

enum { WITH_VECTOR, WITH_NEWEST_CHANGE, PRODUCTS };

int secants_create(struct secants *secants, const struct field *design, int capacity)
{
    *secants = (struct secants){.capacity = capacity, .pairs.newest = capacity - 1};
    TRY(field_create_like(&secants->pairs.steps, design, capacity, PRECISION_SINGLE));
    TRY(field_create_like(&secants->pairs.changes, design, capacity, PRECISION_SINGLE));
    return reduction_create(&secants->sums, design, PRODUCTS * capacity, 0);
}

void secants_destroy(struct secants *secants)
{
    field_destroy(secants->pairs.steps);
    field_destroy(secants->pairs.changes);
    reduction_destroy(&secants->sums);
}

void secants_forget(struct secants *secants)
{
    secants->count = secants->pairs.filled = 0;
    secants->pairs.newest = secants->capacity - 1;
    secants->newest_is_fresh = false;
}

/* The component of the pair that is `age` steps older than the newest. */
static int slot(const struct secants *secants, int age)
{
    return wrap_index(secants->pairs.newest - age, secants->capacity);
}

int secants_add(struct secants *secants, const struct box_point *from, const struct box_point *to)
{
    secants->pairs.newest = slot(secants, -1);
    if (secants->pairs.filled <= secants->pairs.newest)
        secants->pairs.filled++;
    if (secants->count < secants->capacity)
        secants->count++;
    secants->newest_is_fresh = true;
    return submit_pair_store(&secants->pairs, from, to);
}

static int multiply(struct secants *secants, const struct field *vectors, const struct field *u,
                    const struct box_point *at, double (*products)[PRODUCTS])
{
    TRY(submit_pair_products(&secants->sums, &secants->pairs, vectors, u, at));
    return reduction_read(&secants->sums, products[0]);
}

static void judge_newest(struct secants *secants, double (*products)[PRODUCTS])
{
    const int newest = secants->pairs.newest;
    secants->newest_is_fresh = false;
    for (int p = 0; p < secants->pairs.filled; p++)
        secants->step_change[p][newest] = products[p][WITH_NEWEST_CHANGE];
    if (!(secants->step_change[newest][newest] > 0)) {
        secants->pairs.newest = slot(secants, 1);
        secants->count--;
    }
}

/* From the newest pair to the oldest: the multiples of the changes to add to -gradient. */
static struct pair_factors first_loop(const struct secants *secants, double (*with_steps)[PRODUCTS])
{
    struct pair_factors alpha = {.scale = -1};
    for (int age = 0; age < secants->count; age++) {
        const int p = slot(secants, age);
        double sum = with_steps[p][WITH_VECTOR];
        for (int younger = 0; younger < age; younger++)
            sum -= alpha.factor[slot(secants, younger)] * secants->step_change[p][slot(secants, younger)];
        alpha.factor[p] = sum / secants->step_change[p][p];
    }
    return alpha;
}

/* And back: the multiples of the steps to add to the scaled result of the first loop. */
static struct pair_factors second_loop(const struct secants *secants, const struct pair_factors *alpha,
                                       double (*with_changes)[PRODUCTS])
{
    struct pair_factors beta = {.scale = secants->scale};
    for (int age = secants->count - 1; age >= 0; age--) {
        const int p = slot(secants, age);
        double sum = secants->scale * with_changes[p][WITH_VECTOR];
        for (int older = age + 1; older < secants->count; older++)
            sum += beta.factor[slot(secants, older)] * secants->step_change[slot(secants, older)][p];
        beta.factor[p] = -alpha->factor[p] - sum / secants->step_change[p][p];
    }
    return beta;
}

int secants_direction(struct secants *secants, struct field *direction, const struct box_point *at)
{
    const struct pairs *pairs = &secants->pairs;
    double products[MAX_PAIRS][PRODUCTS] = {0};
    if (secants->count > 0)
        TRY(multiply(secants, pairs->steps, at->gradient, at, products));
    if (secants->newest_is_fresh)
        judge_newest(secants, products);

    const struct pair_factors alpha = first_loop(secants, products);
    TRY(submit_pair_combine(direction, at->gradient, pairs, pairs->changes, &alpha, at));
    if (secants->count == 0)
        return STARCELL_OK;

    TRY(multiply(secants, pairs->changes, direction, at, products));
    secants->scale = secants->step_change[pairs->newest][pairs->newest] / products[pairs->newest][WITH_NEWEST_CHANGE];
    const struct pair_factors beta = second_loop(secants, &alpha, products);
    return submit_pair_combine(direction, direction, pairs, pairs->steps, &beta, at);
}
