/* Labels for traces. StarPU keeps two levels of iteration numbers: here the optimiser's, and the load case from 1. */
#include "runtime/task/task.h"
#include "runtime/task/worker.h"

static struct {
    bool pushed;
    int iteration, load_case;
} label = {.load_case = NO_LOAD_CASE};

static void pop_label(void)
{
    if (label.pushed) {
        starpu_iteration_pop();
        starpu_iteration_pop();
    }
    label.pushed = false;
}

static void push_label(void)
{
    pop_label();
    starpu_iteration_push((unsigned long)label.iteration);
    starpu_iteration_push((unsigned long)label.load_case + 1);
    label.pushed = true;
}

void tasks_set_load_case(struct context *context, int load_case)
{
    (void)context;
    label.load_case = load_case;
    push_label();
}

void tasks_set_iteration(struct context *context, int iteration)
{
    (void)context;
    label.iteration = iteration;
    push_label();
}

void labels_clear(void)
{
    pop_label();
    label.iteration = 0;
    label.load_case = NO_LOAD_CASE;
}
