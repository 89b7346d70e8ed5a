#include "codelets/cg_formulas.h"
#include "runtime/launch.h"

static __global__ void scalars_kernel(cg_state *state, cg_control control, const double *total)
{
    cg_advance(state, control, total);
}

void cg_scalars_hip(const kernel_call *call)
{
    scalars_kernel<<<1, 1, 0, stream_of(call)>>>(own<cg_state>(call, SCALARS_STATE),
                                                 *static_cast<const cg_control *>(call->arguments),
                                                 own<double>(call, SCALARS_TOTAL));
}

/* Slabs are aligned for wide accesses. The last packet of a slab may be partial. */
struct alignas(16) packet {
    float at[4];
};

static __device__ packet read_packet(const float *values, size_t i, size_t count)
{
    if (4 * i + 4 <= count)
        return reinterpret_cast<const packet *>(values)[i];
    packet partial;
    UNROLL
    for (int k = 0; k < 4; k++)
        partial.at[k] = 4 * i + k < count ? values[4 * i + k] : 0;
    return partial;
}

static __device__ void write_packet(float *values, size_t i, size_t count, packet written)
{
    if (4 * i + 4 <= count) {
        reinterpret_cast<packet *>(values)[i] = written;
        return;
    }
    UNROLL
    for (int k = 0; k < 4; k++)
        if (4 * i + k < count)
            values[4 * i + k] = written.at[k];
}

static __global__ void direction_kernel(float *p, const float *z, size_t count, const cg_state *state)
{
    if (state->closed)
        return;
    const float beta = static_cast<float>(state->beta);
    const bool restart = state->run.restart;
    FOR_EACH_VALUE (i, (count + 3) / 4) {
        const packet preconditioned = read_packet(z, i, count);
        packet direction = restart ? packet{} : read_packet(p, i, count);
        UNROLL
        for (int k = 0; k < 4; k++)
            direction.at[k] = next_direction(preconditioned.at[k], direction.at[k], beta, restart);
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
    direction_kernel<<<striding_blocks(count), BLOCK_THREADS, 0, stream_of(call)>>>(
        own<float>(call, DIRECTION_P), own<float>(call, DIRECTION_Z), count, state_of(call, DIRECTION_STATE));
}

static __global__ void update_kernel(float *correction, float *r, const float *p, const float *q, size_t count,
                                     const cg_state *state, double *sums)
{
    if (state->closed)
        return;
    const float alpha = static_cast<float>(state->alpha);
    const bool first = state->iterations == 0;
    float squares = 0;
    FOR_EACH_VALUE (i, (count + 3) / 4) {
        const packet direction = read_packet(p, i, count), product = read_packet(q, i, count);
        packet residual = read_packet(r, i, count), total = first ? packet{} : read_packet(correction, i, count);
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
    update_kernel<<<blocks, BLOCK_THREADS, 0, stream_of(call)>>>(
        own<float>(call, UPDATE_CORRECTION), own<float>(call, UPDATE_RESIDUAL), own<float>(call, UPDATE_DIRECTION),
        own<float>(call, UPDATE_PRODUCT), count, state_of(call, UPDATE_STATE), sums);
    finish_block_sums(call, UPDATE_SUM, sums, blocks);
}

template <typename real>
static __global__ void correct_kernel(real *__restrict__ solution, const float *__restrict__ correction, size_t count,
                                      double factor)
{
    FOR_EACH_VALUE (i, count)
        solution[i] = static_cast<real>(corrected(solution[i], factor, correction[i]));
}

template <typename real>
static void launch_correct(const kernel_call *call)
{
    const size_t count = own_values(call, CORRECT_SOLUTION);
    correct_kernel<<<striding_blocks(count), BLOCK_THREADS, 0, stream_of(call)>>>(
        own<real>(call, CORRECT_SOLUTION), own<float>(call, CORRECT_CORRECTION), count,
        *static_cast<const double *>(call->arguments));
}

void cg_correct_hip(const kernel_call *call)
{
    if (call->operands[CORRECT_SOLUTION].shape.precision == PRECISION_DOUBLE)
        launch_correct<double>(call);
    else
        launch_correct<float>(call);
}
