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

/* On the calling worker's device; NULL on failure. */
void *gpu_allocate(size_t bytes);
void gpu_free(void *memory);

/* For use inside a HIP task. Failures go to kernel_failed. */
void *gpu_worker_stream(void);
void gpu_check_launches(const char *codelet);
void gpu_finish_worker_stream(void);

/* What is queued on the worker's stream between these two does not run, but becomes a graph; NULL if that fails. */
bool gpu_begin_capture(void);
void *gpu_end_capture(void);
void gpu_launch_graph(void *graph);
void gpu_destroy_graph(void *graph);

#endif
