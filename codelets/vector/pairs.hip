#include "codelets/vector/vector_values.h"

/* The running sums of so many pairs fit into a thread's registers. */
enum { PAIRS_AT_ONCE = 10 };

struct pair_values {
    float *start;
    int first, components, points;

    pair_values(const kernel_call *call, int operand)
        : start(own<float>(call, operand)), first(call->first), components(call->operands[operand].shape.components),
          points(plane_points(call->operands[operand].shape))
    {
    }

    __device__ float &of(int pair, place at) const
    {
        return start[(static_cast<size_t>(at.plane - first) * components + pair) * points + at.offset];
    }
};

struct store_pair {
    vector_values in;
    pair_values steps, changes;
    int newest;

    __device__ void operator()(place at) const
    {
        const double x = in.design[at.index], g = in.gradient[at.index], step = x - in.u[at.index];
        changes.of(newest, at) = static_cast<float>(kept_change(g - in.v[at.index], step, x, g));
        steps.of(newest, at) = static_cast<float>(step);
    }
};

void pair_store_hip(const kernel_call *call)
{
    launch_values(call, store_pair{vector_values(call), pair_values(call, PAIR_VECTORS),
                                   pair_values(call, PAIR_CHANGES), arguments_of<pair_arguments>(call).newest});
}

static __global__ void pair_products_kernel(vector_values in, pair_values vectors, pair_values changes, int newest,
                                            int first, int filled, value_range range, double *block_sums)
{
    double with_u[PAIRS_AT_ONCE] = {}, with_change[PAIRS_AT_ONCE] = {};
    FOR_EACH_VALUE (i, first < filled ? range.count : 0) {
        const place at = range.at(i);
        const double u = in.keep_free(in.u[i], i), change = changes.of(newest, at);
        UNROLL
        for (int p = 0; p < PAIRS_AT_ONCE; p++) {
            const double value = first + p < filled ? vectors.of(first + p, at) : 0;
            with_u[p] += value * u;
            with_change[p] += value * change;
        }
    }
    UNROLL
    for (int p = 0; p < PAIRS_AT_ONCE; p++)
        if (first + p < vectors.components) {
            store_block_sum(block_sums, with_u[p], 2 * (first + p));
            store_block_sum(block_sums, with_change[p], 2 * (first + p) + 1);
        }
}

void pair_products_hip(const kernel_call *call)
{
    const pair_arguments &pairs = arguments_of<pair_arguments>(call);
    const pair_values vectors(call, PAIR_VECTORS), changes(call, PAIR_CHANGES);
    const value_range range(call);
    /* Few blocks, since each has many sums to form. */
    const int blocks = std::min(striding_blocks(range.count), resident_blocks(pair_products_kernel, BLOCK_THREADS));
    double *sums = block_sums_for(call, VECTOR_RESULT, blocks);
    for (int first = 0; first < vectors.components; first += PAIRS_AT_ONCE)
        launch(call, pair_products_kernel, blocks, BLOCK_THREADS, vector_values(call), vectors, changes, pairs.newest,
               first, pairs.filled, range, sums);
    finish_block_sums(call, VECTOR_RESULT, sums, blocks);
}

struct combine_pairs {
    vector_values in;
    pair_values vectors;
    pair_arguments pairs;
    double *out;

    __device__ void operator()(place at) const
    {
        double sum = pairs.factors.scale * in.u[at.index];
        for (int p = 0; p < pairs.filled; p++)
            if (pairs.factors.factor[p] != 0)
                sum += pairs.factors.factor[p] * vectors.of(p, at);
        out[at.index] = in.keep_free(sum, at.index);
    }
};

void pair_combine_hip(const kernel_call *call)
{
    launch_values(call, combine_pairs{vector_values(call), pair_values(call, PAIR_VECTORS),
                                      arguments_of<pair_arguments>(call), combination_of(call)});
}
