/* The few HIP calls that the runtime makes. In a build without HIP there is simply no GPU. */
#ifndef STARCELL_RUNTIME_MACHINE_GPU_H
#define STARCELL_RUNTIME_MACHINE_GPU_H

#include <stdbool.h>
#include <stddef.h>

struct gpu_description {
    char name[256], bus_id[32];
    char architecture[32];   /* such as gfx942 or sm_90 */
    bool shares_host_memory; /* an APU */
    double total_bytes;
};

/* 0 in a process that was forked from one that had found any. */
int gpu_count(void);
int gpu_describe(int index, struct gpu_description *gpu);
int gpu_free_bytes(int index, double *bytes);

/* Whether `address` lies in the GPU's memory. */
bool gpu_holds(int index, const void *address);
/* Waits for all that any thread has queued on the GPU. */
int gpu_synchronize(int index);
/* Copies to or from the host, and then does the same. */
int gpu_copy(int index, void *to, const void *from, size_t bytes);

/* On the calling worker's device; NULL on failure. */
void *gpu_allocate(size_t bytes);
void gpu_free(void *memory);

/* For use inside a HIP task. Those that return text give the cause of a failure, or NULL. */
void *gpu_worker_stream(void);
const char *gpu_finish_worker_stream(void);

struct gpu_queue;
typedef void gpu_work(struct gpu_queue *queue, void *closure);
/* What `work` queues goes to the worker's stream. */
const char *gpu_run(gpu_work *work, void *closure);
/* What `work` queues does not run, but becomes a graph; NULL if that fails. */
void *gpu_build_graph(gpu_work *work, void *closure);
const char *gpu_launch_graph(void *graph);
void gpu_destroy_graph(void *graph);

#endif
