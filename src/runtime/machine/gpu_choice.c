#include "runtime/machine/gpu_choice.h"

#include "base/error.h"
#include "runtime/machine/forked.h"
#include "runtime/machine/late_notice.h"

#include <starpu_config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpu_inventory gpu_inventory_for(const struct context_request *request)
{
    const char *limit = getenv("STARPU_NHIP");
    const bool forbidden = limit && *limit && strtol(limit, NULL, 10) == 0;
    struct gpu_inventory inventory = {.count = request->device == DEVICE_CPU || forbidden ? 0 : gpu_count(),
                                      .describe = gpu_describe,
                                      .why_none = "this starcell was built without HIP",
                                      .listed = getenv("STARPU_WORKERS_HIPID")};
#ifdef STARCELL_HAVE_HIP
    inventory.why_none = forbidden ? "STARPU_NHIP is 0" : "HIP finds none";
    inventory.most = STARPU_MAXHIPDEVS < MAX_GPUS ? STARPU_MAXHIPDEVS : MAX_GPUS;
    inventory.architectures = STARCELL_HIP_ARCHITECTURES;
#endif
    return inventory;
}

/* NVIDIA's driver compiles for later GPUs, except from a special form such as sm_90a. AMD's code fits one GPU, except
 * for names such as gfx9-4-generic and native, which are left to HIP's judgement. */
static bool code_runs_on(const char *code, const char *gpu)
{
    if (strncmp(code, "gfx", 3) == 0)
        return strstr(code, "generic") || (strcspn(code, ":") == strlen(gpu) && strncmp(code, gpu, strlen(gpu)) == 0);
    if (strncmp(code, "sm_", 3) != 0)
        return true;
    char *form = NULL;
    const long built = strtol(code + 3, &form, 10), found = strtol(gpu + 3, NULL, 10);
    return *form == 'a' ? built == found : built <= found;
}

static bool has_code(const char *architectures, const char *gpu)
{
    char code[64];
    for (int length = 0; sscanf(architectures, "%63s%n", code, &length) == 1; architectures += length)
        if (code_runs_on(code, gpu))
            return true;
    return false;
}

int gpu_check_usable(const struct gpu_inventory *inventory, int index, struct gpu_description *gpu)
{
    if (index >= inventory->most)
        return fail(STARCELL_ERR_RESOURCES,
                    "this StarPU can only drive GPUs 0 to %d, and not GPU %d; show the process fewer with "
                    "ROCR_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES, or build StarPU with --enable-maxhipdev=%d",
                    inventory->most - 1, index, inventory->count);
    TRY(inventory->describe(index, gpu));
    if (!has_code(inventory->architectures, gpu->architecture))
        return fail(STARCELL_ERR_RESOURCES,
                    "GPU %d (%s) is %s, but this starcell has code for %s only; configure it with --with-hip-arch=%s",
                    index, gpu->name, gpu->architecture, inventory->architectures, gpu->architecture);
    return STARCELL_OK;
}

static void add_if_present(struct usable_gpus *gpus, const struct gpu_inventory *inventory, long index)
{
    if (index >= 0 && index < inventory->count && gpus->count < MAX_GPUS)
        gpus->index[gpus->count++] = (int)index;
}

/* A site's list may name more GPUs than the launcher shows to this rank. */
static int add_listed(struct usable_gpus *gpus, const struct gpu_inventory *inventory)
{
    char *end = NULL;
    for (const char *listed = inventory->listed; *listed; listed = end + strspn(end, " ,")) {
        const long index = strtol(listed, &end, 10);
        if (end == listed)
            return fail(STARCELL_ERR_ARGUMENT, "STARPU_WORKERS_HIPID is \"%s\"; it must list GPUs by their numbers",
                        inventory->listed);
        add_if_present(gpus, inventory, index);
    }
    if (gpus->count == 0)
        return fail(STARCELL_ERR_RESOURCES, "STARPU_WORKERS_HIPID is \"%s\"; this machine has GPUs 0 to %d",
                    inventory->listed, inventory->count - 1);
    return STARCELL_OK;
}

static int list_candidates(struct usable_gpus *gpus, const struct gpu_inventory *inventory, int wanted)
{
    if (wanted >= inventory->count)
        return fail(STARCELL_ERR_RESOURCES, "compute.device asks for GPU %d; this machine has GPUs 0 to %d", wanted,
                    inventory->count - 1);
    if (wanted < 0 && inventory->listed && *inventory->listed)
        return add_listed(gpus, inventory);
    for (int index = 0; index < inventory->count; index++)
        if (wanted < 0 || index == wanted)
            add_if_present(gpus, inventory, index);
    return STARCELL_OK;
}

/* Leaves the cause in the error message if it returns false. */
static bool keep_usable(struct usable_gpus *usable, const struct usable_gpus *candidates,
                        const struct gpu_inventory *inventory)
{
    for (int i = 0; i < candidates->count; i++)
        if (gpu_check_usable(inventory, candidates->index[i], &usable->description[usable->count]) == STARCELL_OK)
            usable->index[usable->count++] = candidates->index[i];
    return usable->count == candidates->count;
}

int gpus_find_usable(struct usable_gpus *usable, const struct gpu_inventory *inventory,
                     const struct context_request *request)
{
    struct usable_gpus candidates = {0};
    *usable = candidates;
    if (request->device == DEVICE_CPU)
        return STARCELL_OK;
    if (inventory->count > 0)
        TRY(list_candidates(&candidates, inventory, request->gpu_index));
    if (forked_refuse(INHERITS_HIP) == STARCELL_OK && keep_usable(usable, &candidates, inventory)) {
        if (usable->count > 0 || request->device == DEVICE_AUTO)
            return STARCELL_OK;
        return fail(STARCELL_ERR_RESOURCES, "compute.device asks for a GPU, but %s; \"cpu\" and \"auto\" are allowed",
                    inventory->why_none);
    }
    if (usable->count > 0)
        late_notice("only %d of %d GPUs can be used: %s", usable->count, candidates.count, error_message());
    else if (request->device == DEVICE_AUTO)
        late_notice("running on the CPU: %s", error_message());
    else
        return STARCELL_ERR_RESOURCES;
    return STARCELL_OK;
}

/* ROCm before 6.2 does not say so itself. Its name for the GPU can be a generic one, but the processor's is not. */
bool gpu_is_apu(const struct gpu_description *gpu, const char *processor)
{
    return gpu->shares_host_memory || strstr(gpu->name, "MI300A") || strstr(processor, "MI300A");
}
