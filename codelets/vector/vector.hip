#include "codelets/vector/vector_values.h"

struct combine_vectors {
    vector_values in;
    double *out, a, b;

    __device__ void operator()(place at) const
    {
        const size_t i = at.index;
        out[i] = in.keep_free(in.v ? a * in.u[i] + b * in.v[i] : a * in.u[i], i);
    }
};

void vector_combine_hip(const kernel_call *call)
{
    const double *factors = static_cast<const double *>(call->arguments);
    launch_values(call, combine_vectors{vector_values(call), combination_of(call), factors[0], factors[1]});
}

struct multiply_vectors {
    vector_values in;

    __device__ void operator()(place at, double *sums) const
    {
        const size_t i = at.index;
        add_products(sums, in.keep_free(in.u[i], i), in.v ? in.keep_free(in.v[i], i) : 0.0);
    }
};

void vector_products_hip(const kernel_call *call)
{
    launch_summing<VECTOR_SUMS, 1>(call, VECTOR_RESULT, multiply_vectors{vector_values(call)});
}

struct take_step {
    vector_values in;
    double length;

    __device__ void operator()(place at, double *sums) const
    {
        const size_t i = at.index;
        in.v[i] = add_step(sums, in.design[i], in.design[i] + length * in.u[i], in.gradient[i]);
    }
};

void vector_step_hip(const kernel_call *call)
{
    launch_summing<VECTOR_SUMS, 1>(call, VECTOR_RESULT, take_step{vector_values(call), arguments_of<double>(call)});
}
