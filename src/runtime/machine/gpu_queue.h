/* Where a HIP codelet puts its work: on the worker's stream, or into a graph. C++, for .hip files only.
 *
 * A graph is built node by node, and not captured from the stream. On ROCm, a synchronous copy on any thread of the
 * process spoils a capture and fails itself; on CUDA, so does a wait for the device. */
#ifndef STARCELL_RUNTIME_MACHINE_GPU_QUEUE_H
#define STARCELL_RUNTIME_MACHINE_GPU_QUEUE_H

#include <hip/hip_runtime.h>

struct gpu_queue {
    hipStream_t stream;
    hipGraph_t graph;    /* or null */
    hipGraphNode_t last; /* in the graph */
    /* The first, since hipGetLastError on ROCm 6 tells of the very last call only. Nothing is queued after it. */
    hipError_t error;

    void launch(const void *kernel, dim3 blocks, int threads, void **arguments);
    void copy(void *to, const void *from, size_t bytes);
    void zero(void *to, size_t bytes);
};

#endif
