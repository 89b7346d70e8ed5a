/* What a problem asks of the machine. */
#ifndef STARCELL_RUNTIME_MACHINE_REQUEST_H
#define STARCELL_RUNTIME_MACHINE_REQUEST_H

#include <stdbool.h>
#include <stddef.h>

enum device_choice { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU };

struct context_request {
    enum device_choice device;
    int gpu_index;            /* -1: the GPU closest to this rank's cores */
    bool any_worker;          /* let CPU workers take tasks on device fields too */
    size_t voxels;            /* of the largest grid, so that a small one starts few workers; 0: unknown */
    double gpu_pays_from;     /* voxels; with fewer, one core is done before a GPU has started, and `auto` takes none */
    bool tiled;               /* the user has asked for slabs, so STARPU_NCPU holds on a tiny grid too */
    int guests;               /* the most that this context will have at a time; see context_create_guest */
    bool fills_seats;         /* it has that many, and not just as many as keep its workers busy */
    const char *trace_folder; /* for FxT traces, or NULL */
};

#endif
