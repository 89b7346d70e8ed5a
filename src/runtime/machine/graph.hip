/* The graph calls of gpu.h. On NVIDIA, HIP declares them only for its own compiler. */
#include <hip/hip_runtime.h>
#include <pthread.h>

extern "C" {
#include "base/error.h"
#include "runtime/machine/gpu.h"
}

/* Waiting for a whole GPU fails while one of its streams is captured, and spoils the capture. */
static pthread_mutex_t capture_lock = PTHREAD_MUTEX_INITIALIZER;

static hipStream_t worker_stream()
{
    return static_cast<hipStream_t>(gpu_worker_stream());
}

int gpu_synchronize(int index)
{
    int current = 0;
    hipError_t error = hipGetDevice(&current);
    if (error == hipSuccess && (error = hipSetDevice(index)) == hipSuccess) {
        pthread_mutex_lock(&capture_lock);
        error = hipDeviceSynchronize();
        pthread_mutex_unlock(&capture_lock);
        (void)hipSetDevice(current);
    }
    return error == hipSuccess ? STARCELL_OK
                               : fail(STARCELL_ERR_RUNTIME, "GPU %d: %s", index, hipGetErrorString(error));
}

void *gpu_capture(void (*launch)(void *closure), void *closure)
{
    hipGraph_t graph = nullptr;
    hipGraphExec_t ready = nullptr;
    pthread_mutex_lock(&capture_lock);
    /* Other threads go on allocating meanwhile. */
    if (hipStreamBeginCapture(worker_stream(), hipStreamCaptureModeRelaxed) == hipSuccess) {
        launch(closure);
        const bool launched = !gpu_check_launches();
        if (hipStreamEndCapture(worker_stream(), &graph) != hipSuccess || !launched ||
            hipGraphInstantiateWithFlags(&ready, graph, 0) != hipSuccess)
            ready = nullptr;
    }
    pthread_mutex_unlock(&capture_lock);
    if (graph)
        (void)hipGraphDestroy(graph);
    (void)hipGetLastError();
    return ready;
}

const char *gpu_launch_graph(void *graph)
{
    const hipError_t error = hipGraphLaunch(static_cast<hipGraphExec_t>(graph), worker_stream());
    return error == hipSuccess ? nullptr : hipGetErrorString(error);
}

void gpu_destroy_graph(void *graph)
{
    (void)hipGraphExecDestroy(static_cast<hipGraphExec_t>(graph));
}
