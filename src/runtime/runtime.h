/* Start-up of StarPU, and what it found. */
#ifndef STARCELL_RUNTIME_RUNTIME_H
#define STARCELL_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

enum device_choice { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU };

struct runtime_request {
    enum device_choice device;
    int gpu_index;            /* -1: the GPU closest to this rank's cores */
    bool any_worker;          /* let CPU workers take tasks on device fields too */
    size_t voxels;            /* of the largest grid, so that a small one starts few workers; 0: unknown */
    bool tiled;               /* the user has asked for slabs, so STARPU_NCPU holds on a tiny grid too */
    const char *trace_folder; /* for FxT traces, or NULL */
};

/* Starts StarPU, or shares the one that runs. Each success is matched by one runtime_stop. Collective. */
int runtime_start(const struct runtime_request *request);
void runtime_stop(void);

/* Whether device fields live on a GPU. The same on every rank. */
bool runtime_has_gpu(void);
/* Whether CPU workers share the tasks on device fields with the GPU. */
bool runtime_any_worker(void);
/* CPU workers per rank; the smallest count, if ranks differ. */
int runtime_cpu_workers(void);

/* Waits for every task and message of this rank, and reports a failure inside any of them. */
int runtime_wait(void);

/* Bytes that this rank has moved since the start: across the bus, as StarPU counts them, and to other ranks. */
struct traffic {
    double to_device_bytes, to_host_bytes, message_bytes, messages;
};
struct traffic runtime_traffic(void);

/* What one rank needs or may use. Without a GPU, and on an APU, device fields count against the host. */
struct memory_amount {
    double host_bytes, device_bytes;
};
/* Fails with STARCELL_ERR_RESOURCES, naming the bytes needed and available, if any rank lacks room. Collective. */
int runtime_check_memory(struct memory_amount need);

#endif
