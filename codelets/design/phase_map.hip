#include "codelets/design/phase_map_formulas.h"
#include "runtime/task/values_launch.h"

static __global__ void count_kernel(double *block_sums, const double *codes, size_t voxels, int phases)
{
    __shared__ unsigned counts[MAX_PHASES];
    for (int phase = threadIdx.x; phase < phases; phase += blockDim.x)
        counts[phase] = 0;
    __syncthreads();
    FOR_EACH_VALUE (i, voxels)
        if (coded_phase(codes[i]) != NO_PHASE)
            atomicAdd(&counts[coded_phase(codes[i])], 1U);
    __syncthreads();
    for (int phase = threadIdx.x; block_sums && phase < phases; phase += blockDim.x)
        block_sums[phase * gridDim.x + blockIdx.x] = counts[phase];
}

void phase_count_hip(const kernel_call *call)
{
    const size_t voxels = own_values(call, PHASE_MAP_CODES);
    const int blocks = striding_blocks(voxels);
    double *sums = block_sums_for(call, PHASE_MAP_OUT, blocks);
    launch(call, count_kernel, blocks, BLOCK_THREADS, sums, own<double>(call, PHASE_MAP_CODES), voxels,
           call->operands[PHASE_MAP_OUT].shape.columns);
    finish_block_sums(call, PHASE_MAP_OUT, sums, blocks);
}

struct phase_lookup {
    phase_values values;
    void *out;
    const double *codes;
    shape layout;
    int component;

    __device__ void operator()(place at) const
    {
        const size_t index = (at.index - at.offset) * layout.components + component * plane_points(layout) + at.offset;
        set_stored_value(out, layout.precision, index, coded_value(&values, codes[at.index]));
    }
};

/* Two tables would exceed what a kernel can be given. */
void phase_lookup_hip(const kernel_call *call)
{
    const shape layout = call->operands[PHASE_MAP_OUT].shape;
    for (int component = 0; component < layout.components; component++)
        launch_values(call,
                      phase_lookup{(&arguments_of<phase_values>(call))[component], own_planes(call, PHASE_MAP_OUT),
                                   own<double>(call, PHASE_MAP_CODES), layout, component});
}
