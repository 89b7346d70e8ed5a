#include "runtime/field/context_state.h"

#include "base/error.h"

#include <limits.h>
#include <stdio.h>

static atomic_int working_contexts;

struct ranks *context_ranks(const struct context *context)
{
    return context->ranks;
}

bool context_has_gpu(const struct context *context)
{
    return context->placement.gpu_index >= 0;
}

int context_cpu_workers(const struct context *context)
{
    return context->fewest_cpu_workers;
}

void activity_init(struct activity *activity)
{
    *activity = (struct activity){.call_limit = LONG_MAX};
    pthread_mutex_init(&activity->lock, NULL);
    pthread_cond_init(&activity->changed, NULL);
}

void activity_destroy(struct activity *activity)
{
    pthread_cond_destroy(&activity->changed);
    pthread_mutex_destroy(&activity->lock);
}

static struct activity *lock(struct context *context)
{
    pthread_mutex_lock(&context->activity.lock);
    return &context->activity;
}

static void unlock(struct activity *activity)
{
    pthread_mutex_unlock(&activity->lock);
}

static void await_change(struct activity *activity)
{
    pthread_cond_wait(&activity->changed, &activity->lock);
}

int context_enter(struct context *context, enum call_kind kind)
{
    /* This rank is out of step with the others, and would take their next messages for those that it asks for. */
    if (ranks_abandoned(context->ranks))
        return STARCELL_ERR_RUNTIME;
    if (context->call_depth == 0) {
        struct activity *activity = lock(context);
        while (activity->calls >= activity->call_limit)
            await_change(activity);
        const bool lost = activity->lost && kind != CALL_CLEAN_UP;
        activity->calls += kind == CALL_COLLECTIVE;
        activity->in_call = !lost;
        unlock(activity);
        if (lost)
            return fail(STARCELL_ERR_RUNTIME, "StarPU was stopped for another problem, and did not start again");
    }
    context->call_depth++;
    return STARCELL_OK;
}

int context_leave(struct context *context, int status)
{
    if (--context->call_depth == 0) {
        struct activity *activity = lock(context);
        activity->in_call = false;
        pthread_cond_broadcast(&activity->changed);
        unlock(activity);
    }
    return status;
}

void context_pause(struct context *context, struct ranks *ranks)
{
    struct activity *activity = lock(context);
    const long calls = activity->call_limit = activity->calls;
    unlock(activity);
    /* The rank that is furthest ahead waits for messages that the others have yet to submit. */
    const long limit = ranks_maximum(ranks, calls);
    lock(context);
    activity->call_limit = limit;
    pthread_cond_broadcast(&activity->changed);
    while (activity->calls < limit || activity->in_call || activity->pending > 0)
        await_change(activity);
    unlock(activity);
}

void context_resume(struct context *context, bool lost)
{
    struct activity *activity = lock(context);
    activity->call_limit = LONG_MAX;
    activity->lost = lost;
    pthread_cond_broadcast(&activity->changed);
    unlock(activity);
}

void context_begin_work(struct context *context)
{
    struct activity *activity = lock(context);
    if (activity->pending++ == 0)
        working_contexts++;
    unlock(activity);
}

void context_end_work(void *context)
{
    struct activity *activity = lock(context);
    if (--activity->pending == 0) {
        working_contexts--;
        pthread_cond_broadcast(&activity->changed);
    }
    unlock(activity);
}

bool context_works_alone(struct context *context)
{
    struct activity *activity = lock(context);
    const bool alone = working_contexts == (activity->pending > 0);
    unlock(activity);
    return alone;
}

void context_record_failure(struct context *context, const char *what, const char *cause)
{
    struct activity *activity = lock(context);
    if (!activity->failure[0])
        (void)snprintf(activity->failure, sizeof activity->failure, "%s failed: %s", what, cause);
    unlock(activity);
}

int context_status(struct context *context)
{
    struct activity *activity = lock(context);
    const int status = activity->failure[0] ? fail(STARCELL_ERR_RUNTIME, "%s", activity->failure) : STARCELL_OK;
    unlock(activity);
    return ranks_abandon(context->ranks, status);
}

int context_wait(struct context *context)
{
    if (ranks_abandoned(context->ranks))
        return STARCELL_ERR_RUNTIME;
    if (context->dry_run)
        return STARCELL_OK;
    struct activity *activity = lock(context);
    while (activity->pending > 0)
        await_change(activity);
    unlock(activity);
    return context_status(context);
}

struct traffic context_traffic(struct context *context)
{
    struct activity *activity = lock(context);
    const struct traffic traffic = {activity->to_device_bytes, activity->to_host_bytes, context->message_bytes,
                                    context->messages};
    unlock(activity);
    return traffic;
}
