/* For test_ranks.sh: an optimisation in which a kernel of rank 1 fails, on a coarse grid. That rank must then
 * wait for no other, and keep its message. */
#include "runtime/task/codelet.h"
#include "starcell.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static kernel_function *sum_planes;
static atomic_bool broken;

static void sum_planes_or_fail(const struct kernel_call *call)
{
    sum_planes(call);
    if (broken)
        kernel_failed("a kernel", "as the test asked");
}

static int break_kernel(const starcell_report *step, void *closure)
{
    (void)closure;
    if (starcell_rank() == 1 && starcell_report_number(step, "iteration") == 2)
        broken = true;
    return 0;
}

int main(void)
{
    struct codelet *codelet = (struct codelet *)codelet_list();
    while (strcmp(codelet->name, "sum_planes") != 0)
        codelet = codelet->next;
    sum_planes = codelet->cpu;
    codelet->cpu = sum_planes_or_fail;

    starcell_settings *settings = NULL;
    if (starcell_settings_create(&settings, NULL) != STARCELL_OK ||
        starcell_settings_set(settings, "grid.nb_grid_pts", "[64, 64]") != STARCELL_OK ||
        starcell_settings_set(settings, "compute.device", "cpu") != STARCELL_OK)
        return 2;
    const int status = starcell_optimize(settings, break_kernel, NULL, NULL);
    if (starcell_agree(STARCELL_OK) != status)
        return 3;
    (void)fprintf(stderr, "status %d on rank %d: %s\n", status, starcell_rank(), starcell_error_message());
    _exit(1);
}
