#include "codelets/multigrid/bottom_formulas.h"
#include "runtime/task/launch.h"

enum { WORKERS = 32 };

static __global__ void invert_kernel(bottom_inverse *inverse, shape grid, const float *scale,
                                     GRID_CONSTANT const bottom_element element, held values)
{
    __shared__ bottom_inverse matrix;
    for (int k = threadIdx.x; k < MAX_BOTTOM_UNKNOWNS * MAX_BOTTOM_UNKNOWNS; k += WORKERS)
        matrix.at[k / MAX_BOTTOM_UNKNOWNS][k % MAX_BOTTOM_UNKNOWNS] = 0;
    __syncthreads();
    invert_bottom(&matrix, grid, scale, &element, &values, threadIdx.x, WORKERS);
    for (int i = 0; i < MAX_BOTTOM_UNKNOWNS && threadIdx.x < MAX_BOTTOM_UNKNOWNS; i++)
        inverse->at[i][threadIdx.x] = matrix.at[i][threadIdx.x];
}

void bottom_invert_hip(const kernel_call *call)
{
    const auto &arguments = *static_cast<const invert_arguments *>(call->arguments);
    const shape scale = call->operands[INVERT_SCALE].shape;
    launch(call, invert_kernel, 1, WORKERS, own<bottom_inverse>(call, INVERT_INVERSE), scale,
           own<float>(call, INVERT_SCALE), bottom_element_of(arguments.element, scale.components), arguments.held);
}

static __global__ void solve_kernel(float *solution, const bottom_inverse *inverse, const float *load, int n)
{
    solve_bottom(solution, inverse, load, n, threadIdx.x, WORKERS);
}

void bottom_solve_hip(const kernel_call *call)
{
    launch(call, solve_kernel, 1, WORKERS, own<float>(call, SOLVE_SOLUTION), own<bottom_inverse>(call, SOLVE_INVERSE),
           own<float>(call, SOLVE_LOAD), static_cast<int>(own_values(call, SOLVE_LOAD)));
}
