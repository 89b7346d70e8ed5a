/* The few HIP calls that the runtime makes. In a build without HIP there is simply no GPU. */
#ifndef STARCELL_RUNTIME_MACHINE_GPU_H
#define STARCELL_RUNTIME_MACHINE_GPU_H

#include <stdbool.h>
#include <stddef.h>

struct gpu_description {
    char name[256], bus_id[32];
    bool shares_host_memory; /* an APU */
    double total_bytes;
};

int gpu_count(void);
int gpu_describe(int index, struct gpu_description *gpu);
int gpu_free_bytes(int index, double *bytes);

/* Whether `address` lies in the GPU's memory. */
bool gpu_holds(int index, const void *address);
/* Waits for all that any thread has queued on the GPU. */
int gpu_synchronize(int index);

/* On the calling worker's device; NULL on failure. */
void *gpu_allocate(size_t bytes);
void gpu_free(void *memory);

/* For use inside a HIP task. Those that return text give the cause of a failure, or NULL. */
void *gpu_worker_stream(void);
const char *gpu_check_launches(void);
const char *gpu_finish_worker_stream(void);

/* What `launch` queues on the worker's stream does not run, but becomes a graph; NULL if that fails. */
void *gpu_capture(void (*launch)(void *closure), void *closure);
const char *gpu_launch_graph(void *graph);
void gpu_destroy_graph(void *graph);

#endif
