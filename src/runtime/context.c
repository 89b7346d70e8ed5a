#include "runtime/context.h"

#include "base/error.h"
#include "runtime/field/memory.h"
#include "runtime/machine/forked.h"
#include "runtime/machine/late_notice.h"
#include "runtime/machine/startup.h"
#include "runtime/task/halo.h"
#include "runtime/task/shared_starpu.h"
#include "runtime/task/task.h"
#include "runtime/task/worker.h"

#include <math.h>
#include <stdlib.h>

/* Held while a context starts or ends, which changes StarPU and the environment. */
static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;

/* One design's small kernels and host tasks leave gaps, which those of another fill. */
enum { GUESTS_PER_STREAM = 2 };
enum { GUEST_VOXELS_PER_WORKER = 1 << 18 };

/* Takes over `ranks`. */
static int create(struct context **context, struct ranks *ranks, struct guest *guest)
{
    struct context *made = calloc(1, sizeof *made);
    if (!made) {
        const int status = ranks_agree(ranks, fail(STARCELL_ERR_RESOURCES, "out of memory for a context"));
        ranks_destroy(ranks);
        return status;
    }
    forked_begin_use(INHERITS_THREADS);
    made->ranks = ranks;
    made->guest = guest;
    made->placement.gpu_index = -1;
    made->load_case = NO_LOAD_CASE;
    activity_init(&made->activity);
    budget_init(&made->budget);
    const int status = ranks_agree(ranks, workers_create_state(made));
    if (status == STARCELL_OK)
        *context = made;
    else
        context_destroy(made);
    return status;
}

int context_create(struct context **context)
{
    struct ranks *ranks = NULL;
    *context = NULL;
    TRY(ranks_start());
    TRY(ranks_duplicate_world(&ranks));
    return create(context, ranks, NULL);
}

int context_create_guest(struct context **context, struct guest *guest)
{
    struct ranks *ranks = NULL;
    *context = NULL;
    TRY(ranks_create_alone(&ranks));
    return create(context, ranks, guest);
}

bool context_wants_gpu(const struct context_request *request)
{
    return gpu_is_wanted(request);
}

int context_seats(const struct context *host)
{
    return host->seats;
}

static int open_seats(struct context *host, const struct context_request *request)
{
    const int useful =
        context_has_gpu(host) ? GUESTS_PER_STREAM * workers_on_gpu(host->placement.gpu_index, NULL) : host->cpu_workers;
    host->seats = request->fills_seats || request->guests < useful ? request->guests : useful;
    return memory_open_budget(host);
}

/* Slabs repeat some of their neighbours' work, which is waste while other guests keep the workers busy. Few guests with
 * large grids may fit into memory, so each of those takes more. */
static int share_of_workers(const struct context *context, size_t voxels)
{
    const struct guest *guest = context->guest;
    const int waits = context_has_gpu(context) ? GUESTS_PER_STREAM : 1; /* for its stream, half of the time */
    const double share = ceil((double)waits * guest->host->cpu_workers / guest->seats);
    return (int)fmin(guest->host->cpu_workers, fmax(share, (double)voxels / GUEST_VOXELS_PER_WORKER));
}

static int start(struct context *context, const struct context_request *request)
{
    const struct context *host = context->guest ? context->guest->host : NULL;
    struct placement *placement = &context->placement;
    /* Guests send no messages. */
    const int rank_count = request->guests > 0 ? 1 : ranks_count(context->ranks);
    TRY(ranks_agree(context->ranks, startup_check_scheduler()));
    TRY(host ? placement_of_guest(placement, &host->placement, request)
             : placement_choose(placement, context->ranks, request));
    context->any_worker = request->any_worker;
    context->streams = placement_streams(placement, request);
    context->cpu_workers = placement_cpu_workers(placement, rank_count, request);
    if (host)
        context->cpu_workers = (int)fmin(context->cpu_workers, share_of_workers(context, request->voxels));
    context->all_cpu_workers =
        host ? host->cpu_workers : placement_cpu_workers(placement, rank_count, &(struct context_request){0});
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
    return context->started && request->guests > 0 ? open_seats(context, request) : status;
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
    if (context->guest)
        budget_release(&context->guest->host->budget, &context->claim);
    budget_destroy(&context->budget);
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
