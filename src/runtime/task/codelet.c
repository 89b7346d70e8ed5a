#include "runtime/task/codelet.h"

#include "base/error.h"
#include "runtime/task/worker.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct codelet_state {
    struct starpu_codelet starpu;
    struct starpu_perfmodel model;
    char symbol[64];
    struct codelet_time time;
};

static struct codelet *codelets;
static pthread_mutex_t time_lock = PTHREAD_MUTEX_INITIALIZER;

void codelet_register(struct codelet *codelet)
{
    struct codelet **place = &codelets;
    while (*place && strcmp((*place)->name, codelet->name) < 0)
        place = &(*place)->next;
    codelet->next = *place;
    *place = codelet;
}

const struct codelet *codelet_list(void)
{
    return codelets;
}

bool codelet_runs_on_hip(const struct codelet *codelet)
{
#ifdef STARCELL_HAVE_HIP
    return codelet->hip || codelet->fused;
#else
    (void)codelet;
    return false;
#endif
}

int codelets_start(void)
{
    for (struct codelet *codelet = codelets; codelet; codelet = codelet->next) {
        /* A StarPU of the caller's still knows the models from the last start. */
        if (codelet->state) {
            codelet->state->time = (struct codelet_time){0};
            continue;
        }
        struct codelet_state *state = codelet->state = calloc(1, sizeof *state);
        if (!state)
            return fail(STARCELL_ERR_RESOURCES, "out of memory for the codelet %s", codelet->name);
        (void)snprintf(state->symbol, sizeof state->symbol, "starcell_%s", codelet->name);
        state->model.type = STARPU_HISTORY_BASED;
        state->model.symbol = state->symbol;
        state->starpu.name = codelet->name;
        state->starpu.model = &state->model;
        state->starpu.nbuffers = STARPU_VARIABLE_NBUFFERS;
        state->starpu.cpu_funcs[0] = run_plan_on_cpu;
        if (codelet_runs_on_hip(codelet)) {
            state->starpu.hip_funcs[0] = run_plan_on_hip;
            state->starpu.hip_flags[0] = STARPU_HIP_ASYNC;
        }
    }
    return STARCELL_OK;
}

void codelets_stop(void)
{
    for (struct codelet *codelet = codelets; codelet; codelet = codelet->next) {
        free(codelet->state);
        codelet->state = NULL;
    }
}

struct starpu_codelet *codelet_for_starpu(struct codelet *codelet)
{
    return &codelet->state->starpu;
}

void codelet_add_time(struct codelet *codelet, double seconds)
{
    pthread_mutex_lock(&time_lock);
    codelet->state->time.seconds += seconds;
    codelet->state->time.tasks++;
    pthread_mutex_unlock(&time_lock);
}

struct codelet_time codelet_time(const struct codelet *codelet)
{
    return codelet->state ? codelet->state->time : (struct codelet_time){0};
}
