/* gpu.h in a build without HIP. No HIP worker exists, so nothing reaches the calls meant for one. */
#include "runtime/machine/gpu.h"

#include "base/error.h"

int gpu_count(void)
{
    return 0;
}

static int missing(int index)
{
    return fail(STARCELL_ERR_RESOURCES, "cannot use GPU %d: this starcell was built without HIP", index);
}

int gpu_describe(int index, struct gpu_description *gpu)
{
    *gpu = (struct gpu_description){0};
    return missing(index);
}

int gpu_free_bytes(int index, double *bytes)
{
    *bytes = 0;
    return missing(index);
}

bool gpu_holds(int index, const void *address)
{
    (void)index, (void)address;
    return false;
}

int gpu_synchronize(int index)
{
    return missing(index);
}

int gpu_copy(int index, void *to, const void *from, size_t bytes)
{
    (void)to, (void)from, (void)bytes;
    return missing(index);
}

void *gpu_allocate(size_t bytes)
{
    (void)bytes;
    return NULL;
}

void gpu_free(void *memory)
{
    (void)memory;
}

void *gpu_worker_stream(void)
{
    return NULL;
}

const char *gpu_finish_worker_stream(void)
{
    return NULL;
}

const char *gpu_run(gpu_work *work, void *closure)
{
    (void)work, (void)closure;
    return NULL;
}

void *gpu_build_graph(gpu_work *work, void *closure)
{
    (void)work, (void)closure;
    return NULL;
}

const char *gpu_launch_graph(void *graph)
{
    (void)graph;
    return NULL;
}

void gpu_destroy_graph(void *graph)
{
    (void)graph;
}
