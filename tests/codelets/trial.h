/* One run of some codelets on random fields, on one back end. */
#ifndef STARCELL_TESTS_CODELETS_TRIAL_H
#define STARCELL_TESTS_CODELETS_TRIAL_H

#include "base/error.h"
#include "codelets/operator/states.h"
#include "codelets/simd/isa.h"
#include "physics/element.h"
#include "runtime/task/task.h"
#include "tests/context.h"

#include <math.h>

enum { MOST_FIELDS = 32, MOST_SUMS = 4 };

struct backend {
    enum residence residence;
    enum isa isa;
    int slabs;
};

/* One run of an operation. It makes its fields through this, and names those to compare. */
struct trial {
    struct backend backend;
    struct grid grid;
    enum precision precision;
    struct element_matrix element;
    struct element_matrix terms[MAX_TERMS]; /* the same, and its dilatation */
    bool has_two_terms;
    struct element_diagonal diagonal;
    struct states states;
    struct reduction sums[MOST_SUMS];
    int sum_count;
    struct field *fields[MOST_FIELDS];
    int field_count;
    const struct field *results[MOST_FIELDS];
    int result_count;
    bool reflects; /* its fields do */
    bool rounded;  /* something was computed in float32 */
};

struct filling {
    struct shape shape;
    int seed;
};

/* In (0, 1), and the same on any tiling. */
static inline int fill_randomly(void *values, int first, int count, void *closure)
{
    const struct filling *filling = closure;
    const size_t plane = shape_plane_values(filling->shape);
    for (size_t i = 0; i < plane * (size_t)count; i++) {
        const double value = 0.5 + 0.49 * sin(filling->seed * 100 + pow((double)(i + plane * (size_t)first), 1.5));
        if (filling->shape.precision == PRECISION_DOUBLE)
            ((double *)values)[i] = value;
        else
            ((float *)values)[i] = (float)value;
    }
    return STARCELL_OK;
}

static inline struct field *field_on(struct trial *trial, struct tiling *tiling, struct shape shape)
{
    struct field **field = &trial->fields[trial->field_count++];
    REQUIRE_OK(field_create_tiled(field, test_context(), tiling, shape, trial->backend.residence));
    REQUIRE_OK(field_visit(*field, ACCESS_WRITE, fill_randomly, &(struct filling){shape, trial->field_count}));
    return *field;
}

static inline struct field *random_field(struct trial *trial, int components, enum precision precision)
{
    struct shape shape = grid_shape(&trial->grid, components, precision);
    shape.reflects = trial->reflects;
    return field_on(trial, tiling_split(context_ranks(test_context()), trial->grid.n[0], trial->backend.slabs), shape);
}

static inline struct field *voxel_field(struct trial *trial)
{
    return random_field(trial, 1, PRECISION_DOUBLE);
}

static inline struct field *vector_field(struct trial *trial, enum precision precision)
{
    return random_field(trial, trial->grid.dim, precision);
}

static inline struct field *result(struct trial *trial, struct field *field)
{
    trial->rounded |= field_shape(field).precision == PRECISION_SINGLE;
    trial->results[trial->result_count++] = field;
    return field;
}

/* Its totals are compared too. */
static inline const struct reduction *new_reduction(struct trial *trial, int width, int maxima)
{
    struct reduction *sum = &trial->sums[trial->sum_count++];
    REQUIRE_OK(reduction_create(sum, voxel_field(trial), width, maxima));
    return sum;
}

static inline const struct reduction *new_sum(struct trial *trial, int width)
{
    return new_reduction(trial, width, 0);
}

#endif
