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

void gpu_check_launches(const char *codelet)
{
    (void)codelet;
}

void gpu_finish_worker_stream(void)
{
}

bool gpu_begin_capture(void)
{
    return false;
}

void *gpu_end_capture(void)
{
    return NULL;
}

void gpu_launch_graph(void *graph)
{
    (void)graph;
}

void gpu_destroy_graph(void *graph)
{
    (void)graph;
}
