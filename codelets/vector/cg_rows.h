/* CG's vector updates on the CPU, in the precision of the file that includes this. */
#ifndef STARCELL_CODELETS_VECTOR_CG_ROWS_H
#define STARCELL_CODELETS_VECTOR_CG_ROWS_H

#include "codelets/simd/lanes.h"

#include "codelets/vector/cg_formulas.h"

/* Values that are summed in a vector before they join a plane's float64 sum. */
enum { SUM_RUN = 64 * LANES };

static void cg_direction_rows(const struct kernel_call *call)
{
    const struct cg_state *state = plane_at(&call->operands[DIRECTION_STATE], 0);
    const scalar beta = (scalar)state->beta;
    const bool restart = state->run.restart;
    const int count = (int)shape_plane_values(call->operands[DIRECTION_P].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        scalar *p = plane_at(&call->operands[DIRECTION_P], x);
        const float *z = plane_at(&call->operands[DIRECTION_Z], x);
        for (int i = 0; i < count; i += LANES) {
            const real preconditioned = load_floats(z + i, count - i);
            store_some(p + i, next_direction(preconditioned, load_some(p + i, count - i), beta, restart), count - i);
        }
    }
}

static void cg_update_rows(const struct kernel_call *call)
{
    const struct cg_state *state = plane_at(&call->operands[UPDATE_STATE], 0);
    const scalar alpha = (scalar)state->alpha;
    const bool first = state->iterations == 0;
    const int count = (int)shape_plane_values(call->operands[UPDATE_RESIDUAL].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        scalar *correction = plane_at(&call->operands[UPDATE_CORRECTION], x);
        scalar *r = plane_at(&call->operands[UPDATE_RESIDUAL], x);
        const scalar *p = plane_at(&call->operands[UPDATE_DIRECTION], x);
        const scalar *q = plane_at(&call->operands[UPDATE_PRODUCT], x);
        double sum = 0;
        for (int run = 0; run < count; run += SUM_RUN) {
            real squares = splat(0);
            for (int i = run; i < count && i < run + SUM_RUN; i += LANES) {
                const int left = count - i;
                const real earlier = first ? splat(0) : load_some(correction + i, left);
                const real residual = step_along(load_some(r + i, left), -alpha, load_some(q + i, left));
                store_some(correction + i, step_along(earlier, alpha, load_some(p + i, left)), left);
                store_some(r + i, residual, left);
                squares += residual * residual;
            }
            sum += sum_lanes(squares);
        }
        *(double *)plane_at(&call->operands[UPDATE_SUM], x) = sum;
    }
}

/* The factor is a power of two, so vector and scalar code round alike and the whole slab can be one loop. */
static void cg_correct_rows(const struct kernel_call *call)
{
    const struct shape shape = call->operands[CORRECT_SOLUTION].shape;
    const double factor = *(const double *)call->arguments;
    const scalar *restrict correction = own_planes(call, CORRECT_CORRECTION);
    void *restrict solution = own_planes(call, CORRECT_SOLUTION);
    const size_t count = shape_plane_values(shape) * (size_t)call->count;
    if (shape.precision == PRECISION_DOUBLE)
        for (size_t i = 0; i < count; i++)
            ((double *)solution)[i] = corrected(((double *)solution)[i], factor, correction[i]);
    else
        for (size_t i = 0; i < count; i++)
            ((float *)solution)[i] = (float)corrected(((float *)solution)[i], factor, correction[i]);
}

#endif
