#include "runtime/machine/gpu.h"

#include "base/error.h"
#include "runtime/machine/forked.h"

#include <starpu.h>
#include <stdio.h>
#include <string.h>

static int checked(hipError_t error, int index)
{
    if (error != hipSuccess)
        return fail(STARCELL_ERR_RESOURCES, "cannot use GPU %d: %s", index, hipGetErrorString(error));
    return STARCELL_OK;
}

int gpu_count(void)
{
    int count = 0;
    if (forked_during(INHERITS_HIP) || hipGetDeviceCount(&count) != hipSuccess || count == 0)
        return 0;
    forked_begin_use(INHERITS_HIP); /* HIP has no end */
    return count;
}

int gpu_describe(int index, struct gpu_description *gpu)
{
    hipDeviceProp_t properties;
    TRY(checked(hipGetDeviceProperties(&properties, index), index));
    *gpu = (struct gpu_description){.shares_host_memory = properties.integrated != 0,
                                    .total_bytes = (double)properties.totalGlobalMem};
    (void)snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
#ifdef __HIP_PLATFORM_NVIDIA__
    (void)snprintf(gpu->architecture, sizeof gpu->architecture, "sm_%d%d", properties.major, properties.minor);
#else
    /* Features follow the name, as in gfx90a:sramecc+:xnack-. */
    (void)snprintf(gpu->architecture, sizeof gpu->architecture, "%.*s", (int)strcspn(properties.gcnArchName, ":"),
                   properties.gcnArchName);
#endif
    return checked(hipDeviceGetPCIBusId(gpu->bus_id, sizeof gpu->bus_id, index), index);
}

int gpu_free_bytes(int index, double *bytes)
{
    size_t available = 0, total = 0;
    TRY(checked(hipSetDevice(index), index));
    TRY(checked(hipMemGetInfo(&available, &total), index));
    *bytes = (double)available;
    return STARCELL_OK;
}

bool gpu_holds(int index, const void *address)
{
    hipPointerAttribute_t attributes;
    const bool known = hipPointerGetAttributes(&attributes, address) == hipSuccess;
    (void)hipGetLastError(); /* the caller must not find ours */
    return known && attributes.devicePointer == address && attributes.device == index;
}

/* A copy from pageable memory may return before its last bytes have arrived, so this waits for the device. */
int gpu_copy(int index, void *to, const void *from, size_t bytes)
{
    int current = 0;
    hipError_t error = hipGetDevice(&current);
    if (error == hipSuccess && (error = hipSetDevice(index)) == hipSuccess) {
        if (bytes == 0 || (error = hipMemcpy(to, from, bytes, hipMemcpyDefault)) == hipSuccess)
            error = hipDeviceSynchronize();
        (void)hipSetDevice(current);
    }
    return error == hipSuccess ? STARCELL_OK
                               : fail(STARCELL_ERR_RUNTIME, "GPU %d: %s", index, hipGetErrorString(error));
}

int gpu_synchronize(int index)
{
    return gpu_copy(index, NULL, NULL, 0);
}

void *gpu_allocate(size_t bytes)
{
    void *memory = NULL;
    return hipMalloc(&memory, bytes) == hipSuccess ? memory : NULL;
}

void gpu_free(void *memory)
{
    (void)hipFree(memory);
}

void *gpu_worker_stream(void)
{
    return starpu_hip_get_local_stream();
}

const char *gpu_finish_worker_stream(void)
{
    const hipError_t error = hipStreamSynchronize(starpu_hip_get_local_stream());
    return error == hipSuccess ? NULL : hipGetErrorString(error);
}
