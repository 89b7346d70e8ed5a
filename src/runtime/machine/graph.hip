/* The graph calls of gpu.h. On NVIDIA, HIP declares them only for its own compiler. */
#include "runtime/task/kernel.h"

extern "C" {
#include "runtime/machine/gpu.h"
}

static hipStream_t worker_stream()
{
    return static_cast<hipStream_t>(gpu_worker_stream());
}

bool gpu_begin_capture(void)
{
    /* Other threads go on allocating meanwhile. */
    return hipStreamBeginCapture(worker_stream(), hipStreamCaptureModeRelaxed) == hipSuccess;
}

void *gpu_end_capture(void)
{
    hipGraph_t graph = nullptr;
    hipGraphExec_t ready = nullptr;
    if (hipStreamEndCapture(worker_stream(), &graph) != hipSuccess ||
        hipGraphInstantiateWithFlags(&ready, graph, 0) != hipSuccess)
        ready = nullptr;
    if (graph)
        (void)hipGraphDestroy(graph);
    (void)hipGetLastError();
    return ready;
}

void gpu_launch_graph(void *graph)
{
    const hipError_t error = hipGraphLaunch(static_cast<hipGraphExec_t>(graph), worker_stream());
    if (error != hipSuccess)
        kernel_failed("a HIP graph", hipGetErrorString(error));
}

void gpu_destroy_graph(void *graph)
{
    (void)hipGraphExecDestroy(static_cast<hipGraphExec_t>(graph));
}
