/* Also the queue's and the graphs' calls of gpu.h. On NVIDIA, HIP declares those only for its own compiler. */
#include "runtime/machine/gpu_queue.h"

extern "C" {
#include "runtime/machine/gpu.h"
}

/* Calls `direct`, or `add_node` with the place of the new node and the nodes that it follows. */
template <typename Direct, typename AddNode>
static void append(gpu_queue *queue, Direct direct, AddNode add_node)
{
    if (queue->error != hipSuccess)
        return;
    const hipGraphNode_t before = queue->last;
    queue->error = queue->graph ? add_node(&queue->last, before ? &before : nullptr, before ? 1 : 0) : direct();
}

void gpu_queue::launch(const void *kernel, dim3 blocks, int threads, void **arguments)
{
    append(
        this, [&] { return hipLaunchKernel(kernel, blocks, dim3(threads), arguments, 0, stream); },
        [&](hipGraphNode_t *node, const hipGraphNode_t *before, size_t count) {
            hipKernelNodeParams parameters = {};
            parameters.func = const_cast<void *>(kernel);
            parameters.gridDim = blocks;
            parameters.blockDim = dim3(threads);
            parameters.kernelParams = arguments;
            return hipGraphAddKernelNode(node, graph, before, count, &parameters);
        });
}

void gpu_queue::copy(void *to, const void *from, size_t bytes)
{
    append(
        this, [&] { return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream); },
        [&](hipGraphNode_t *node, const hipGraphNode_t *before, size_t count) {
            return hipGraphAddMemcpyNode1D(node, graph, before, count, to, from, bytes, hipMemcpyDeviceToDevice);
        });
}

void gpu_queue::zero(void *to, size_t bytes)
{
    append(
        this, [&] { return hipMemsetAsync(to, 0, bytes, stream); },
        [&](hipGraphNode_t *node, const hipGraphNode_t *before, size_t count) {
            hipMemsetParams parameters = {};
            parameters.dst = to;
            parameters.elementSize = 1;
            parameters.width = bytes;
            parameters.height = 1;
            return hipGraphAddMemsetNode(node, graph, before, count, &parameters);
        });
}

static hipStream_t worker_stream()
{
    return static_cast<hipStream_t>(gpu_worker_stream());
}

static const char *cause_of(hipError_t error)
{
    return error == hipSuccess ? nullptr : hipGetErrorString(error);
}

const char *gpu_run(gpu_work *work, void *closure)
{
    gpu_queue queue = {worker_stream(), nullptr, nullptr, hipSuccess};
    work(&queue, closure);
    return cause_of(queue.error);
}

void *gpu_build_graph(gpu_work *work, void *closure)
{
    gpu_queue queue = {nullptr, nullptr, nullptr, hipSuccess};
    hipGraphExec_t ready = nullptr;
    if (hipGraphCreate(&queue.graph, 0) != hipSuccess)
        return nullptr;
    work(&queue, closure);
    if (queue.error != hipSuccess || hipGraphInstantiateWithFlags(&ready, queue.graph, 0) != hipSuccess)
        ready = nullptr;
    (void)hipGraphDestroy(queue.graph);
    return ready;
}

const char *gpu_launch_graph(void *graph)
{
    return cause_of(hipGraphLaunch(static_cast<hipGraphExec_t>(graph), worker_stream()));
}

void gpu_destroy_graph(void *graph)
{
    (void)hipGraphExecDestroy(static_cast<hipGraphExec_t>(graph));
}
