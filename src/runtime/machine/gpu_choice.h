/* The GPUs that a rank may take. */
#ifndef STARCELL_RUNTIME_MACHINE_GPU_CHOICE_H
#define STARCELL_RUNTIME_MACHINE_GPU_CHOICE_H

#include "runtime/machine/gpu.h"
#include "runtime/machine/request.h"
#include "runtime/machine/sharing.h"

/* What the machine has, and what this build can drive. */
struct gpu_inventory {
    int count;
    int (*describe)(int index, struct gpu_description *gpu);
    const char *why_none;      /* if `count` is 0 */
    int most;                  /* the length of StarPU's arrays */
    const char *architectures; /* that the kernels were compiled for, separated by spaces */
    const char *listed;        /* STARPU_WORKERS_HIPID, or NULL */
};

/* Starts HIP, unless the request is for the CPU. */
struct gpu_inventory gpu_inventory_for(const struct context_request *request);

struct usable_gpus {
    int count, index[MAX_GPUS];
    struct gpu_description description[MAX_GPUS];
};

/* Fails if the request asks for a GPU and none is usable. Otherwise a notice tells of any that are left out. */
int gpus_find_usable(struct usable_gpus *usable, const struct gpu_inventory *inventory,
                     const struct context_request *request);

/* Describes a GPU. Fails, naming the cure, unless this build can run on it. */
int gpu_check_usable(const struct gpu_inventory *inventory, int index, struct gpu_description *gpu);

/* `processor` is the model name of the host's. */
bool gpu_is_apu(const struct gpu_description *gpu, const char *processor);

#endif
