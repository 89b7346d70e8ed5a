/* Helpers for HIP kernels. C++, for .hip files only. Nothing here assumes a wave size. */
#ifndef STARCELL_RUNTIME_TASK_LAUNCH_H
#define STARCELL_RUNTIME_TASK_LAUNCH_H

#include "runtime/machine/gpu_queue.h"
#include "runtime/task/kernel.h"

#include <algorithm>
#include <type_traits>

enum { BLOCK_THREADS = 256 };

/* AMD's second bound counts waves, not blocks. A grid constant may be referred to without a copy being made. */
#ifdef __HIP_PLATFORM_NVIDIA__
#define LAUNCH_BOUNDS(threads, resident) __launch_bounds__(threads, resident)
#else
#define LAUNCH_BOUNDS(threads, resident) __launch_bounds__(threads)
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
#define GRID_CONSTANT __grid_constant__
#else
#define GRID_CONSTANT
#endif

/* In place of <<<...>>>, which could neither go into a graph nor tell of its failure. The kernel alone decides the
 * types, and the arguments are converted to them. */
template <typename... Parameters>
static void launch(const kernel_call *call, void (*kernel)(Parameters...), dim3 blocks, int threads,
                   std::common_type_t<Parameters>... arguments)
{
    void *addresses[] = {&arguments...};
    call->queue->launch(reinterpret_cast<const void *>(kernel), blocks, threads, addresses);
}

static inline int divide_up(size_t count, size_t each)
{
    return static_cast<int>((count + each - 1) / each);
}

template <typename T>
static T *own(const kernel_call *call, int operand)
{
    return static_cast<T *>(own_planes(call, operand));
}

/* Calls body(0.0F) or body(0.0), by the precision of an operand. */
template <typename Body>
static void with_precision(const kernel_call *call, int operand, Body body)
{
    if (call->operands[operand].shape.precision == PRECISION_SINGLE)
        body(0.0F);
    else
        body(0.0);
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

/* The blocks of a kernel that the GPU runs at once. */
template <typename Kernel>
static int resident_blocks(Kernel kernel, int threads)
{
    int device = 0, processors = 1, each = 1;
    (void)hipGetDevice(&device);
    (void)hipDeviceGetAttribute(&processors, hipDeviceAttributeMultiprocessorCount, device);
    (void)hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0);
    return std::max(1, processors * each);
}

/* The planes per block that finish soonest, if `across` blocks cover a plane and each costs `overhead` planes more. */
static inline int best_chunk(int planes, int overhead, int across, int resident)
{
    const int longest = 128, most_chunks = 65535;
    int best = divide_up(planes, most_chunks);
    long least = -1;
    for (int chunk = best; chunk <= std::min(planes, longest); chunk++) {
        const long waves = divide_up(static_cast<size_t>(across) * divide_up(planes, chunk), resident);
        if (least < 0 || waves * (chunk + overhead) < least) {
            least = waves * (chunk + overhead);
            best = chunk;
        }
    }
    return best;
}

/* Blocks that march through chunks of planes, `across` of them to a plane. As many places as fill whole waves take long
 * chunks, which waste least. The other places follow, in chunks chosen to fill the last waves. */
struct march_layout {
    struct part {
        int places, chunk, blocks;
    } whole, rest;
    int planes;

    struct share {
        int place, first, end;
    };

    static march_layout choose(int planes, int overhead, int across, int resident)
    {
        const auto part_of = [&](int places) {
            const int chunk = best_chunk(planes, overhead, places, resident);
            return part{places, chunk, places * divide_up(planes, chunk)};
        };
        return {part_of(across - across % resident), part_of(across % resident), planes};
    }

    int blocks() const
    {
        return whole.blocks + rest.blocks;
    }

    __device__ share mine() const
    {
        const bool late = static_cast<int>(blockIdx.x) >= whole.blocks;
        const int block = blockIdx.x - (late ? whole.blocks : 0), places = late ? rest.places : whole.places;
        const int chunk = late ? rest.chunk : whole.chunk, first = block / places * chunk;
        return {(late ? whole.places : 0) + block % places, first, min(first + chunk, planes)};
    }
};

/* Asks the L2 cache for a value that will be read soon. Unlike an early read, this takes no register. */
static __device__ __forceinline__ void prefetch([[maybe_unused]] const void *address)
{
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/* pointer + count in one instruction. Left to itself, nvcc takes two or three. */
template <typename T>
static __device__ __forceinline__ T *step(T *pointer, int count)
{
#ifdef __CUDA_ARCH__
    asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(pointer) : "r"(count), "n"(static_cast<int>(sizeof(T))));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
#else
    return pointer + count;
#endif
}

#define FOR_EACH_VALUE(i, count)                                                                                       \
    for (size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x; i < static_cast<size_t>(count);        \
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

struct column {
    int y, z, offset; /* within a component of a plane */
    int first, end;
    bool inside;
};

/* For kernels in which each thread follows one grid point through a chunk of planes. A block of BLOCK_THREADS covers a
 * patch of a few rows, so that its threads find their neighbours' values in the cache. */
struct column_grid {
    int rows, columns, first, end, chunk, patch_columns;

    column_grid(const kernel_call *call, int operand)
        : rows(call->operands[operand].shape.rows), columns(call->operands[operand].shape.columns), first(call->first),
          end(call->first + call->count), chunk(16), patch_columns(rows == 1 ? BLOCK_THREADS : 32)
    {
        const int plenty = 2048, most_chunks = 65535;
        while (chunk > 1 && blocks().x * blocks().y < plenty && divide_up(call->count, chunk / 2) <= most_chunks)
            chunk /= 2;
    }

    dim3 blocks() const
    {
        return dim3(divide_up(columns, patch_columns) * divide_up(rows, BLOCK_THREADS / patch_columns),
                    divide_up(end - first, chunk));
    }

    __device__ column mine() const
    {
        const int patches = (columns + patch_columns - 1) / patch_columns;
        const int y = blockIdx.x / patches * (BLOCK_THREADS / patch_columns) + threadIdx.x / patch_columns;
        const int z = blockIdx.x % patches * patch_columns + threadIdx.x % patch_columns;
        const int x = first + blockIdx.y * chunk;
        return {y, z, y * columns + z, x, min(x + chunk, end), y < rows && z < columns};
    }

    __device__ int offset(int y, int z) const
    {
        return wrap_index(y, rows) * columns + wrap_index(z, columns);
    }

    /* Where plane x starts within the task's own planes of a field with that many components. */
    __device__ size_t own_plane(int x, int components) const
    {
        return static_cast<size_t>(x - first) * (components * rows * columns);
    }
};

static __device__ __forceinline__ double combined(double a, double b, bool largest)
{
    return largest ? fmax(a, b) : a + b;
}

/* The sum over a one-dimensional block of `threads` threads, in a fixed order, or the `largest`. Thread 0 gets it. */
template <int threads>
static __device__ double block_sum(double value, bool largest = false)
{
    __shared__ double shared[threads];
    __syncthreads();
    shared[threadIdx.x] = value;
    __syncthreads();
    constexpr int groups = 32;
    if (threadIdx.x < groups)
        for (int i = threadIdx.x + groups; i < threads; i += groups)
            value = combined(value, shared[i], largest);
    __syncthreads();
    if (threadIdx.x < groups)
        shared[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x == 0)
        for (int i = 1; i < groups; i++)
            value = combined(value, shared[i], largest);
    return value;
}

/* Stores the block's sum as value k. All its threads call this; `sums` comes from block_sums_for. */
template <int threads = BLOCK_THREADS>
static __device__ void store_block_sum(double *sums, double value, int k = 0, bool largest = false)
{
    if (!sums)
        return;
    value = block_sum<threads>(value, largest);
    if (threadIdx.x == 0)
        sums[(static_cast<size_t>(k) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] = value;
}

/* Room for one sum per block and per value of the reduction whose partial sums are operand `operand`. NULL if the
 * operand was left out or memory ran out. */
static inline double *block_sums_for(const kernel_call *call, int operand, int blocks)
{
    const size_t width = shape_plane_values(call->operands[operand].shape);
    return width == 0 ? nullptr : static_cast<double *>(kernel_scratch(width * blocks * sizeof(double)));
}

/* Adds up the block sums, of which the last `maxima` are largest magnitudes. A GPU books a slab's whole sum to its
 * first plane. */
void finish_block_sums(const kernel_call *call, int operand, const double *sums, int blocks, int maxima = 0);

#endif
