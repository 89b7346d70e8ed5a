#include "solver/lobpcg.h"

#include "base/eigen.h"
#include "codelets/vector/linear.h"
#include "runtime/task/copy.h"
#include "solver/v_cycle.h"

#include <math.h>
#include <stdlib.h>

/* The Ritz basis: the iterate, the last step and the preconditioned residual. The border's unknowns follow. */
enum { ITERATE, STEP, TRIAL, VECTORS };
enum { PLAIN, TIMES_K, TIMES_G, IMAGES };
enum { PARTS = 2, PRODUCTS = 2 * VECTORS + MAX_BORDER };
/* Progress is judged over so many iterations, or over a fifth of all if that is more. */
enum { WINDOW = 8, REMEMBERED = 128 };
/* What may still come, in gains of such a window, before a quotient is given up. */
static const double HOPE = 8;

struct lobpcg {
    struct pencil pencil;
    struct context *context;
    struct v_cycle *cycle;
    struct level_vector vectors[VECTORS][IMAGES];
    struct reduction products[PARTS];
    int parts;
    bool one_slab, has_vector;

    const struct border *border;
    bool preconditions;       /* the trial is still to be made from the residual */
    struct voigt_matrix k, g; /* the Gram matrices of the basis */
    double ritz[MAX_STRAINS], value;
};

static struct codelet expansion_codelet = {.name = "lobpcg_trial", .fused = true};
REGISTER_CODELET(expansion_codelet)
static struct codelet update_codelet = {.name = "lobpcg_update", .fused = true};
REGISTER_CODELET(update_codelet)

static struct field *part_of(const struct lobpcg *self, int vector, int image, int part)
{
    return part == 0 ? self->vectors[vector][image].nodes : self->vectors[vector][image].copies;
}

int lobpcg_create(struct lobpcg **lobpcg, const struct pencil *pencil)
{
    struct lobpcg *self = *lobpcg = calloc(1, sizeof *self);
    if (!self)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for an eigenvalue problem");
    const struct linear_operator *matrix = pencil->multigrid->levels[0].matrix;
    const struct field *model = matrix->coefficients;
    self->pencil = *pencil;
    self->context = field_context(model);
    self->parts = 1 + matrix->further_copies;
    self->one_slab = field_is_one_slab(model);
    for (int v = 0; v < VECTORS * IMAGES; v++) {
        TRY(level_vector_create(&self->vectors[v / IMAGES][v % IMAGES], matrix));
        for (int part = 0; part < self->parts; part++)
            TRY(submit_zero(part_of(self, v / IMAGES, v % IMAGES, part)));
    }
    for (int part = 0; part < self->parts; part++)
        TRY(reduction_create(&self->products[part], model, PRODUCTS, 0));
    return v_cycle_create(&self->cycle, pencil->multigrid);
}

void lobpcg_destroy(struct lobpcg *lobpcg)
{
    if (!lobpcg)
        return;
    v_cycle_destroy(lobpcg->cycle);
    for (int part = 0; part < PARTS; part++)
        reduction_destroy(&lobpcg->products[part]);
    for (int v = 0; v < VECTORS * IMAGES; v++)
        level_vector_destroy(lobpcg->vectors[v / IMAGES][v % IMAGES]);
    free(lobpcg);
}

/* The residual waits where G times the trial will go. */
struct level_vector lobpcg_start_forces(const struct lobpcg *lobpcg)
{
    return lobpcg->vectors[TRIAL][TIMES_G];
}

struct level_vector lobpcg_vector(const struct lobpcg *lobpcg)
{
    return lobpcg->vectors[ITERATE][PLAIN];
}

static int submit_steps(struct lobpcg *self, struct codelet *codelet, task_sequence *sequence)
{
    return self->one_slab ? submit_fused(self->context, codelet, sequence, self) : sequence(self);
}

/* Makes the trial vector, its images, and its products with the basis. */
static int expand(void *closure)
{
    const struct lobpcg *self = closure;
    const struct level_vector *trial = self->vectors[TRIAL];
    if (self->preconditions)
        TRY(submit_v_cycle(self->cycle, trial[PLAIN], trial[TIMES_G], trial[TIMES_K], 0, NULL));
    for (int part = 0; part < self->parts && !self->preconditions; part++)
        TRY(submit_copy(part_of(self, TRIAL, PLAIN, part), part_of(self, ITERATE, PLAIN, part)));
    TRY(self->pencil.multiply(trial[TIMES_K], trial[TIMES_G], trial[PLAIN], self->pencil.closure));
    for (int part = 0; part < self->parts; part++) {
        const struct field *rights[PRODUCTS] = {NULL};
        for (int v = 0; v < 2 * VECTORS; v++)
            rights[v] = part_of(self, v % VECTORS, TIMES_K + v / VECTORS, part);
        for (int i = 0; i < self->border->count; i++)
            rights[2 * VECTORS + i] = self->border->couplings[i];
        TRY(submit_inner_products(&self->products[part], part_of(self, TRIAL, PLAIN, part), rights));
        TRY(submit_reduction(&self->products[part]));
    }
    return STARCELL_OK;
}

/* With `alone` the trial has no company but the border. */
static int read_products(struct lobpcg *self, bool alone)
{
    double sums[PRODUCTS] = {0};
    for (int part = 0; part < self->parts; part++) {
        double own[PRODUCTS];
        TRY(reduction_read(&self->products[part], own));
        for (int p = 0; p < PRODUCTS; p++)
            sums[p] += own[p];
    }
    if (alone)
        self->k = self->g = (struct voigt_matrix){0};
    for (int v = alone ? TRIAL : 0; v < VECTORS; v++) {
        self->k.at[v][TRIAL] = self->k.at[TRIAL][v] = sums[v];
        self->g.at[v][TRIAL] = self->g.at[TRIAL][v] = sums[VECTORS + v];
    }
    for (int i = 0; i < self->border->count; i++) {
        self->g.at[VECTORS + i][TRIAL] = self->g.at[TRIAL][VECTORS + i] = sums[2 * VECTORS + i];
        for (int j = 0; j < self->border->count; j++) {
            self->k.at[VECTORS + i][VECTORS + j] = self->border->k.at[i][j];
            self->g.at[VECTORS + i][VECTORS + j] = self->border->g.at[i][j];
        }
    }
    return STARCELL_OK;
}

/* Moves the iterate and the step to the Ritz vector, and forms its residual. */
static int update(void *closure)
{
    const struct lobpcg *self = closure;
    const double *ritz = self->ritz;
    for (int part = 0; part < self->parts; part++) {
        for (int image = 0; image < IMAGES; image++) {
            struct field *basis[VECTORS];
            for (int v = 0; v < VECTORS; v++)
                basis[v] = part_of(self, v, image, part);
            TRY(submit_combination(basis[STEP], basis + STEP, ritz + STEP, 2));
            TRY(submit_combination(basis[ITERATE], basis, (const double[]){ritz[ITERATE], 1}, 2));
        }
        struct field *terms[2 + MAX_BORDER] = {part_of(self, ITERATE, TIMES_G, part),
                                               part_of(self, ITERATE, TIMES_K, part)};
        double factors[2 + MAX_BORDER] = {1, -self->value};
        for (int i = 0; i < self->border->count; i++) {
            terms[2 + i] = self->border->couplings[i];
            factors[2 + i] = ritz[VECTORS + i];
        }
        TRY(submit_combination(part_of(self, TRIAL, TIMES_G, part), terms, factors, 2 + self->border->count));
    }
    return STARCELL_OK;
}

/* The Gram matrices of the vectors that `update` makes follow from the old ones. */
static void update_gram_matrices(struct lobpcg *self, bool alone)
{
    const int size = VECTORS + self->border->count;
    struct voigt_matrix basis = {0};
    for (int v = 0; v < VECTORS; v++) {
        basis.at[v][ITERATE] = self->ritz[v];
        basis.at[v][STEP] = v == ITERATE || alone ? 0 : self->ritz[v];
    }
    for (int i = VECTORS; i < size; i++)
        basis.at[i][i] = 1;
    self->k = matrix_in_basis(size, &self->k, &basis);
    self->g = matrix_in_basis(size, &self->g, &basis);
}

/* One that is `alone` starts afresh, and so sheds what rounding has done to the images and the Gram matrices. */
static int iterate(struct lobpcg *self, bool preconditions, bool alone)
{
    self->preconditions = preconditions;
    TRY(submit_steps(self, &expansion_codelet, expand));
    TRY(read_products(self, alone));
    self->value = largest_quotient(VECTORS + self->border->count, &self->g, &self->k, self->ritz);
    if (!isfinite(self->value))
        return fail(STARCELL_ERR_NO_CONVERGENCE, "the search for a buckling mode overflowed");
    update_gram_matrices(self, alone);
    return submit_steps(self, &update_codelet, update);
}

static bool is_finished(const double values[REMEMBERED], int iteration, struct eigen_goal goal)
{
    const int window = (int)fmin(fmax(WINDOW, iteration / 5.0), REMEMBERED - 1);
    if (iteration < 2 * WINDOW)
        return false;
    const double value = values[iteration % REMEMBERED], gain = value - values[(iteration - window) % REMEMBERED];
    return gain <= goal.tolerance * value || value + HOPE * gain < goal.floor;
}

int lobpcg_solve(struct lobpcg *lobpcg, const struct border *border, struct eigen_goal goal, struct eigenpair *result)
{
    double values[REMEMBERED];
    *result = (struct eigenpair){0};
    lobpcg->border = border;
    TRY(iterate(lobpcg, !lobpcg->has_vector, true));
    lobpcg->has_vector = true;
    for (values[0] = lobpcg->value; !is_finished(values, result->iterations, goal) && !result->ran_out;) {
        TRY(iterate(lobpcg, true, false));
        values[++result->iterations % REMEMBERED] = lobpcg->value;
        result->ran_out = result->iterations >= goal.max_iterations;
    }
    TRY(iterate(lobpcg, false, true));
    result->value = lobpcg->value;
    for (int i = 0; i < border->count; i++) {
        result->border[i] = lobpcg->ritz[VECTORS + i];
        for (int j = 0; j < border->count; j++)
            result->border_share += lobpcg->ritz[VECTORS + i] * border->k.at[i][j] * lobpcg->ritz[VECTORS + j];
    }
    return STARCELL_OK;
}
