#include "optimize/secants.h"

#include "base/error.h"

enum { WITH_VECTOR, WITH_NEWEST_CHANGE, PRODUCTS };

int secants_create(struct secants *secants, const struct field *design, int capacity, struct metric metric)
{
    *secants = (struct secants){.metric = metric, .capacity = capacity, .pairs.newest = capacity - 1};
    TRY(field_create_like(&secants->pairs.steps, design, capacity, PRECISION_SINGLE));
    TRY(field_create_like(&secants->pairs.changes, design, capacity, PRECISION_SINGLE));
    TRY(reduction_create(&secants->norm, design, 1, 0));
    return reduction_create(&secants->sums, design, PRODUCTS * capacity, 0);
}

void secants_destroy(struct secants *secants)
{
    field_destroy(secants->pairs.steps);
    field_destroy(secants->pairs.changes);
    reduction_destroy(&secants->norm);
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

int secants_add(struct secants *secants, const struct design_point *from, const struct design_point *to)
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
                    const struct design_point *at, double (*products)[PRODUCTS])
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
static struct pair_factors second_loop(const struct secants *secants, const struct pair_factors *alpha, double scale,
                                       double (*with_changes)[PRODUCTS])
{
    struct pair_factors beta = {.scale = scale};
    for (int age = secants->count - 1; age >= 0; age--) {
        const int p = slot(secants, age);
        double sum = scale * with_changes[p][WITH_VECTOR];
        for (int older = age + 1; older < secants->count; older++)
            sum += beta.factor[slot(secants, older)] * secants->step_change[slot(secants, older)][p];
        beta.factor[p] = -alpha->factor[p] - sum / secants->step_change[p][p];
    }
    return beta;
}

/* Applies the metric to the result of the first loop, and reduces the newest change's norm in it. */
static int submit_smoothed(struct secants *secants, struct field *direction, struct field *spare,
                           const struct pair_factors *alpha, const struct design_point *at)
{
    const struct pairs *pairs = &secants->pairs;
    struct pair_factors newest = {0};
    newest.factor[pairs->newest] = 1;
    TRY(submit_pair_combine(spare, at->gradient, pairs, pairs->changes, &newest, at));
    TRY(submit_metric(NULL, &secants->norm, spare, at->design, &secants->metric));
    TRY(submit_pair_combine(spare, at->gradient, pairs, pairs->changes, alpha, at));
    return submit_metric(direction, NULL, spare, at->design, &secants->metric);
}

int secants_direction(struct secants *secants, struct field *direction, struct field *spare,
                      const struct design_point *at)
{
    const struct pairs *pairs = &secants->pairs;
    double products[MAX_PAIRS][PRODUCTS] = {0};
    if (secants->count > 0)
        TRY(multiply(secants, pairs->steps, at->gradient, at, products));
    if (secants->newest_is_fresh)
        judge_newest(secants, products);
    if (secants->count == 0)
        return submit_vector_combine(direction, -1, at->gradient, 0, NULL, at);

    const struct pair_factors alpha = first_loop(secants, products);
    const bool smoothed = secants->metric.gain > 0;
    TRY(smoothed ? submit_smoothed(secants, direction, spare, &alpha, at)
                 : submit_pair_combine(direction, at->gradient, pairs, pairs->changes, &alpha, at));
    TRY(multiply(secants, pairs->changes, direction, at, products));
    double norm = products[pairs->newest][WITH_NEWEST_CHANGE];
    if (smoothed)
        TRY(reduction_read(&secants->norm, &norm));

    const double curvature = secants->step_change[pairs->newest][pairs->newest];
    const struct pair_factors beta = second_loop(secants, &alpha, norm > 0 ? curvature / norm : 0, products);
    return submit_pair_combine(direction, direction, pairs, pairs->steps, &beta, at);
}
