#include "physics/kernel_speed.h"

#include "base/clock.h"
#include "base/error.h"
#include "codelets/operator/operator.h"
#include "runtime/context.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <stdlib.h>

enum { SAMPLES = 7, REPEATS = 20 };

struct trial {
    struct stiffness stiffness;
    struct field *scale, *in, *out;
    bool copies;
};

static struct codelet repeat_codelet = {.name = "benchmark", .fused = true};
REGISTER_CODELET(repeat_codelet)

static int repeat(void *closure)
{
    const struct trial *trial = closure;
    for (int i = 0; i < REPEATS; i++)
        TRY(trial->copies ? submit_copy(trial->out, trial->in)
                          : submit_product(trial->out, trial->stiffness, trial->in, NULL));
    return STARCELL_OK;
}

static int by_value(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/* A single slab repeats within one task, as in the solver. */
static int median_seconds(struct trial *trial, double *seconds)
{
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        TRY(ranks_agree(field_ranks(trial->in), context_wait(field_context(trial->in))));
        const double start = clock_seconds();
        TRY(field_tiling(trial->in)->count == 1 ? submit_fused(field_context(trial->in), &repeat_codelet, repeat, trial)
                                                : repeat(trial));
        TRY(ranks_agree(field_ranks(trial->in), context_wait(field_context(trial->in))));
        samples[i] = (clock_seconds() - start) / REPEATS;
    }
    qsort(samples, SAMPLES, sizeof samples[0], by_value);
    *seconds = samples[SAMPLES / 2];
    return STARCELL_OK;
}

static int measure(const struct cell *cell, const struct field *scale, struct trial *trial, enum precision precision,
                   struct kernel_speed *speed)
{
    const struct states *states = cell_states(cell);
    const int dim = states->element->dim;
    TRY(field_create_like(&trial->scale, scale, 1, precision));
    TRY(field_create_like(&trial->in, scale, dim, precision));
    TRY(field_create_like(&trial->out, scale, dim, precision));
    TRY(submit_copy(trial->scale, scale));
    TRY(submit_copy(trial->in, states->displacement[0]));
    trial->stiffness = (struct stiffness){states->element, trial->scale};
    TRY(median_seconds(trial, &speed->seconds));
    double copy_seconds = 0;
    trial->copies = true;
    TRY(median_seconds(trial, &copy_seconds));
    const double scale_bytes = (double)shape_plane_bytes(field_shape(trial->scale)) * field_shape(scale).planes;
    speed->bytes = (2 * dim + 1) * scale_bytes;
    speed->copy_bytes_per_second = 2 * dim * scale_bytes / copy_seconds;
    return STARCELL_OK;
}

int measure_kernel_speed(const struct cell *cell, const struct field *scale, enum precision precision,
                         struct kernel_speed *speed)
{
    struct trial trial = {0};
    const int status = measure(cell, scale, &trial, precision, speed);
    field_destroy(trial.out);
    field_destroy(trial.in);
    field_destroy(trial.scale);
    return status;
}
