#include "codelets/vector/cg_formulas.h"
#include "runtime/task/launch.h"

static __global__ void scalars_kernel(cg_state *state, GRID_CONSTANT const cg_control control, const double *total)
{
    cg_advance(state, &control, total);
}

void cg_scalars_hip(const kernel_call *call)
{
    launch(call, scalars_kernel, 1, 1, own<cg_state>(call, SCALARS_STATE),
           *static_cast<const cg_control *>(call->arguments), own<double>(call, SCALARS_TOTAL));
}

/* Four values, moved by wide accesses; slabs are aligned for that. The last packet of a slab may be partial. */
template <typename real>
struct alignas(16) packet {
    real at[4];
};

/* Planes that are read may begin anywhere within a slab, as those of a wider halo do. */
template <typename real>
static __device__ packet<real> read_packet(const real *values, size_t i, size_t count)
{
    if (4 * i + 4 <= count && reinterpret_cast<size_t>(values) % alignof(packet<real>) == 0)
        return reinterpret_cast<const packet<real> *>(values)[i];
    packet<real> partial;
    UNROLL
    for (int k = 0; k < 4; k++)
        partial.at[k] = 4 * i + k < count ? values[4 * i + k] : 0;
    return partial;
}

template <typename real>
static __device__ void write_packet(real *values, size_t i, size_t count, packet<real> written)
{
    if (4 * i + 4 <= count) {
        reinterpret_cast<packet<real> *>(values)[i] = written;
        return;
    }
    UNROLL
    for (int k = 0; k < 4; k++)
        if (4 * i + k < count)
            values[4 * i + k] = written.at[k];
}

template <typename real>
static __global__ void direction_kernel(real *p, const float *z, size_t count, const cg_state *state)
{
    if (state->closed)
        return;
    const real beta = static_cast<real>(state->beta);
    const bool restart = state->run.restart;
    FOR_EACH_VALUE (i, (count + 3) / 4) {
        const packet<float> preconditioned = read_packet(z, i, count);
        packet<real> direction = restart ? packet<real>{} : read_packet(p, i, count);
        UNROLL
        for (int k = 0; k < 4; k++)
            direction.at[k] = next_direction<real>(preconditioned.at[k], direction.at[k], beta, restart);
        write_packet(p, i, count, direction);
    }
}

static const cg_state *state_of(const kernel_call *call, int operand)
{
    return static_cast<const cg_state *>(plane_at(&call->operands[operand], 0));
}

void cg_direction_hip(const kernel_call *call)
{
    const size_t count = own_values(call, DIRECTION_P);
    with_precision(call, DIRECTION_P, [&](auto zero) {
        launch(call, direction_kernel<decltype(zero)>, striding_blocks(count), BLOCK_THREADS,
               own<decltype(zero)>(call, DIRECTION_P), own<float>(call, DIRECTION_Z), count,
               state_of(call, DIRECTION_STATE));
    });
}

template <typename real>
static __global__ void update_kernel(real *correction, real *r, const real *p, const real *q, size_t count,
                                     const cg_state *state, double *sums)
{
    if (state->closed)
        return;
    const real alpha = static_cast<real>(state->alpha);
    const bool first = state->iterations == 0;
    real squares = 0;
    FOR_EACH_VALUE (i, (count + 3) / 4) {
        const packet<real> direction = read_packet(p, i, count), product = read_packet(q, i, count);
        packet<real> residual = read_packet(r, i, count),
                     total = first ? packet<real>{} : read_packet(correction, i, count);
        UNROLL
        for (int k = 0; k < 4; k++) {
            total.at[k] = step_along(total.at[k], alpha, direction.at[k]);
            residual.at[k] = step_along(residual.at[k], -alpha, product.at[k]);
            squares += residual.at[k] * residual.at[k];
        }
        write_packet(correction, i, count, total);
        write_packet(r, i, count, residual);
    }
    store_block_sum(sums, squares);
}

void cg_update_hip(const kernel_call *call)
{
    const size_t count = own_values(call, UPDATE_RESIDUAL);
    const int blocks = striding_blocks(count);
    double *sums = block_sums_for(call, UPDATE_SUM, blocks);
    with_precision(call, UPDATE_RESIDUAL, [&](auto zero) {
        using real = decltype(zero);
        launch(call, update_kernel<real>, blocks, BLOCK_THREADS, own<real>(call, UPDATE_CORRECTION),
               own<real>(call, UPDATE_RESIDUAL), own<real>(call, UPDATE_DIRECTION), own<real>(call, UPDATE_PRODUCT),
               count, state_of(call, UPDATE_STATE), sums);
    });
    finish_block_sums(call, UPDATE_SUM, sums, blocks);
}

template <typename real, typename work>
static __global__ void correct_kernel(real *solution, const work *correction, size_t count, double factor)
{
    FOR_EACH_VALUE (i, (count + 3) / 4) {
        const packet<work> change = read_packet(correction, i, count);
        packet<real> values = read_packet(solution, i, count);
        UNROLL
        for (int k = 0; k < 4; k++)
            values.at[k] = static_cast<real>(corrected(values.at[k], factor, change.at[k]));
        write_packet(solution, i, count, values);
    }
}

void cg_correct_hip(const kernel_call *call)
{
    const size_t count = own_values(call, CORRECT_SOLUTION);
    with_precision(call, CORRECT_SOLUTION, [&](auto solution_zero) {
        with_precision(call, CORRECT_CORRECTION, [&](auto correction_zero) {
            launch(call, correct_kernel<decltype(solution_zero), decltype(correction_zero)>, striding_blocks(count),
                   BLOCK_THREADS, own<decltype(solution_zero)>(call, CORRECT_SOLUTION),
                   own<decltype(correction_zero)>(call, CORRECT_CORRECTION), count,
                   *static_cast<const double *>(call->arguments));
        });
    });
}
