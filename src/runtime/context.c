#include "runtime/context.h"

#include "base/error.h"
#include "runtime/machine/forked.h"
#include "runtime/machine/late_notice.h"
#include "runtime/machine/startup.h"
#include "runtime/task/halo.h"
#include "runtime/task/shared_starpu.h"
#include "runtime/task/task.h"
#include "runtime/task/worker.h"

#include <stdlib.h>

/* Held while a context starts or ends, which changes StarPU and the environment. */
static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;

int context_create(struct context **context)
{
    struct ranks *ranks = NULL;
    *context = NULL;
    TRY(ranks_start());
    TRY(ranks_duplicate_world(&ranks));
    struct context *made = calloc(1, sizeof *made);
    if (!made) {
        const int status = ranks_agree(ranks, fail(STARCELL_ERR_RESOURCES, "out of memory for a context"));
        ranks_destroy(ranks);
        return status;
    }
    forked_begin_use(INHERITS_THREADS);
    made->ranks = ranks;
    made->placement.gpu_index = -1;
    made->load_case = NO_LOAD_CASE;
    activity_init(&made->activity);
    const int status = ranks_agree(ranks, workers_create_state(made));
    if (status == STARCELL_OK)
        *context = made;
    else
        context_destroy(made);
    return status;
}

static int start(struct context *context, const struct context_request *request)
{
    const int rank_count = ranks_count(context->ranks);
    TRY(ranks_agree(context->ranks, startup_check_scheduler()));
    TRY(placement_choose(&context->placement, context->ranks, request));
    context->any_worker = request->any_worker;
    context->cpu_workers = placement_cpu_workers(&context->placement, rank_count, request);
    context->all_cpu_workers = placement_cpu_workers(&context->placement, rank_count, &(struct context_request){0});
    TRY(ranks_agree(context->ranks, messages_start(context)));
    return shared_starpu_join(context, request);
}

int context_start(struct context *context, const struct context_request *request)
{
    ranks_lock(context->ranks, &process_lock);
    const int status = start(context, request);
    pthread_mutex_unlock(&process_lock);
    context->started = status == STARCELL_OK;
    late_notices_deliver();
    return status;
}

void context_destroy(struct context *context)
{
    if (!context)
        return;
    (void)context_wait(context);
    /* Tasks that will never run still refer to it. */
    if (ranks_abandoned(context->ranks))
        return;
    if (context->started) {
        ranks_lock(context->ranks, &process_lock);
        shared_starpu_leave(context);
        pthread_mutex_unlock(&process_lock);
    }
    activity_destroy(&context->activity);
    ranks_destroy(context->ranks);
    free(context->workers);
    free(context->peers);
    free(context);
    forked_end_use(INHERITS_THREADS);
    late_notices_deliver();
}

void context_describe(struct context *context, struct rank_description *ranks)
{
    const bool entered = context_enter(context, CALL_LOCAL) == STARCELL_OK;
    ranks[ranks_self(context->ranks)] =
        entered ? placement_describe(&context->placement, context->cpu_workers) : (struct rank_description){0};
    if (entered)
        (void)context_leave(context, STARCELL_OK);
    for (int rank = 1; rank < ranks_count(context->ranks); rank++)
        ranks_pass(context->ranks, &ranks[rank], sizeof *ranks, rank, 0);
    ranks_broadcast(context->ranks, ranks, (size_t)ranks_count(context->ranks) * sizeof *ranks);
}
