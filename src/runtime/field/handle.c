#include "runtime/field/handle.h"

/* StarPU's own counters of the bus are those of the whole process. */
struct counted_vector {
    struct starpu_vector_interface vector;
    struct activity *activity;
};

void count_transfer(struct activity *activity, unsigned from_node, unsigned to_node, double bytes)
{
    pthread_mutex_lock(&activity->lock);
    if (starpu_node_get_kind(to_node) == STARPU_HIP_RAM)
        activity->to_device_bytes += bytes;
    if (starpu_node_get_kind(from_node) == STARPU_HIP_RAM)
        activity->to_host_bytes += bytes;
    pthread_mutex_unlock(&activity->lock);
}

static int copy_and_count(void *from, unsigned from_node, void *to, unsigned to_node, void *request)
{
    const struct counted_vector *source = from;
    count_transfer(source->activity, from_node, to_node, (double)source->vector.nx * (double)source->vector.elemsize);
    return starpu_interface_vector_ops.copy_methods->any_to_any(from, from_node, to, to_node, request);
}

static void register_on_all_nodes(starpu_data_handle_t handle, int home_node, void *interface)
{
    starpu_interface_vector_ops.register_data_handle(handle, home_node, interface);
    for (unsigned node = 0; node < STARPU_MAXNODES; node++) {
        struct counted_vector *copy = starpu_data_get_interface_on_node(handle, node);
        copy->activity = ((struct counted_vector *)interface)->activity;
    }
}

static struct starpu_data_interface_ops counted_vector_ops;

static void define_interface(void)
{
    static const struct starpu_data_copy_methods copy_methods = {.any_to_any = copy_and_count};
    counted_vector_ops = starpu_interface_vector_ops;
    counted_vector_ops.interface_size = sizeof(struct counted_vector);
    counted_vector_ops.register_data_handle = register_on_all_nodes;
    counted_vector_ops.copy_methods = &copy_methods;
}

starpu_data_handle_t handle_register(struct context *context, int home_node, const void *values, int planes,
                                     size_t plane_bytes)
{
    static pthread_once_t defined = PTHREAD_ONCE_INIT;
    pthread_once(&defined, define_interface);
    /* StarPU counts a vector's elements in 32 bits, so one element is a whole plane. */
    struct counted_vector interface = {.vector = {.id = STARPU_VECTOR_INTERFACE_ID,
                                                  .ptr = (uintptr_t)values,
                                                  .dev_handle = (uintptr_t)values,
                                                  .nx = (uint32_t)planes,
                                                  .elemsize = plane_bytes,
                                                  .allocsize = (size_t)planes * plane_bytes},
                                       .activity = &context->activity};
    starpu_data_handle_t handle = NULL;
    starpu_data_register(&handle, home_node, &interface, &counted_vector_ops);
    return handle;
}
