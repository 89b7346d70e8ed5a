/* For test_ranks.sh: an optimisation in which a kernel of rank 1 fails, on a coarse grid. That rank must then
 * submit nothing more, and keep its message. */
#include "runtime/task/kernel.h"
#include "runtime/task/task.h"
#include "starcell.h"

#include <stdio.h>
#include <unistd.h>

static int fail_once(const starcell_report *step, void *closure)
{
    (void)closure;
    if (starcell_rank() == 1 && starcell_report_number(step, "iteration") == 2)
        kernel_failed("a kernel", "as the test asked");
    return 0;
}

int main(void)
{
    starcell_settings *settings = NULL;
    if (starcell_settings_create(&settings, NULL) != STARCELL_OK ||
        starcell_settings_set(settings, "grid.nb_grid_pts", "[64, 64]") != STARCELL_OK)
        return 2;
    const int status = starcell_optimize(settings, fail_once, NULL, NULL);
    if (submit_tasks(&(struct codelet){.name = "a later task"}, &(struct operand){0}, 1, NULL, 0) != status)
        return 3;
    (void)fprintf(stderr, "status %d on rank %d: %s\n", status, starcell_rank(), starcell_error_message());
    _exit(1);
}
