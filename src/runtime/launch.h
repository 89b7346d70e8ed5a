/* Helpers for HIP kernels. C++, for .hip files only. Nothing here assumes a wave size. */
#ifndef STARCELL_RUNTIME_LAUNCH_H
#define STARCELL_RUNTIME_LAUNCH_H

#include "runtime/kernel.h"

enum { BLOCK_THREADS = 256 };

static inline hipStream_t stream_of(const kernel_call *call)
{
    return static_cast<hipStream_t>(call->stream);
}

static inline int divide_up(size_t count, size_t each)
{
    return static_cast<int>((count + each - 1) / each);
}

/* The values of an operand in the task's own planes. */
static inline size_t own_values(const kernel_call *call, int operand)
{
    return shape_plane_values(call->operands[operand].shape) * static_cast<size_t>(call->count);
}

/* Enough blocks of BLOCK_THREADS to fill a GPU, for a kernel that strides over `count` values. */
static inline int striding_blocks(size_t count)
{
    const int blocks = divide_up(count, 4 * BLOCK_THREADS), most = 4096;
    return blocks < most ? blocks : most;
}

#define FOR_EACH_VALUE(i, count)                                                                                       \
    for (size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x; i < (count);                           \
         i += static_cast<size_t>(gridDim.x) * blockDim.x)

static __device__ __forceinline__ bool is_closed(const int *gate)
{
    return gate && *gate;
}

/* A range of planes as up to three contiguous runs, small enough to pass to a kernel by value. */
template <typename T>
struct plane_runs {
    T *start[3]; /* where plane 0 would lie if the run reached that far */
    int end[2];
    long long stride;

    __device__ __forceinline__ T *operator[](int x) const
    {
        return (x < end[0] ? start[0] : x < end[1] ? start[1] : start[2]) + x * stride;
    }
};

/* Planes [first, end) of an operand; they may reach beyond the field's ends. All zero if it was left out. */
template <typename T>
static plane_runs<T> runs_of(const planes &operand, int first, int end)
{
    plane_runs<T> runs = {{nullptr, nullptr, nullptr}, {end, end}, 0};
    if (operand.segment_count == 0)
        return runs;
    runs.stride = static_cast<long long>(shape_plane_values(operand.shape));
    for (int x = first, run = -1; x < end; x++) {
        T *start = static_cast<T *>(plane_at(&operand, x)) - x * runs.stride;
        if (run >= 0 && start == runs.start[run])
            continue;
        if (run == 2) {
            kernel_failed("a HIP kernel", "its planes lie in more than three slabs");
            break;
        }
        if (run >= 0)
            runs.end[run] = x;
        runs.start[++run] = start;
    }
    return runs;
}

/* The sum over a one-dimensional block of `threads` threads, in a fixed order. Thread 0 gets it. */
template <int threads>
static __device__ double block_sum(double value)
{
    __shared__ double shared[threads];
    __syncthreads();
    shared[threadIdx.x] = value;
    __syncthreads();
    constexpr int groups = 32;
    if (threadIdx.x < groups)
        for (int i = threadIdx.x + groups; i < threads; i += groups)
            value += shared[i];
    __syncthreads();
    if (threadIdx.x < groups)
        shared[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x == 0)
        for (int i = 1; i < groups; i++)
            value += shared[i];
    return value;
}

/* Room for one sum per block and per value of the reduction whose partial sums are operand `operand`. Value k of block
 * b goes to [k * blocks + b]. NULL if the operand was left out or memory ran out. */
static inline double *block_sums_for(const kernel_call *call, int operand, int blocks)
{
    const size_t width = shape_plane_values(call->operands[operand].shape);
    return width == 0 ? nullptr : static_cast<double *>(kernel_scratch(width * blocks * sizeof(double)));
}

/* Adds up the block sums. A GPU books a slab's whole sum to its first plane. */
void finish_block_sums(const kernel_call *call, int operand, const double *sums, int blocks);

#endif
