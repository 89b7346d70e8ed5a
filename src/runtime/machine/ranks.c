#include "runtime/machine/communicator.h"

#include "base/error.h"
#include "runtime/machine/forked.h"
#include "runtime/machine/launcher.h"
#include "runtime/machine/standard_streams.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ranks {
    int self, count, node_self, node_count;
    MPI_Comm all, node; /* only with more than one rank */
    atomic_bool abandoned;
};

static struct ranks world = {.count = 1, .node_count = 1};

static struct {
    pthread_mutex_t lock;
    bool started;
    pid_t owner; /* the process in which the library has started MPI, or 0; a forked child must not end it */
    MPI_Comm tasks;
} mpi = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int refuse_mismatch(struct launch launch)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(library, &length);
    library[strcspn(library, ",\n")] = '\0';
    return fail(STARCELL_ERR_RESOURCES,
                "the launcher started at least %d copies (%s), but MPI sees only one: they would all do the same work "
                "and write the same files. Use the launcher of %s, which starcell was built with; with srun, try "
                "--mpi=pmix. To run each copy alone, set STARCELL_MPI=0",
                launch.least_copies, launch.variable, library);
}

static void take_communicator(struct ranks *ranks, MPI_Comm model)
{
    MPI_Comm_dup(model, &ranks->all);
    MPI_Comm_rank(ranks->all, &ranks->self);
    MPI_Comm_size(ranks->all, &ranks->count);
    MPI_Comm_split_type(ranks->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &ranks->node);
    MPI_Comm_rank(ranks->node, &ranks->node_self);
    MPI_Comm_size(ranks->node, &ranks->node_count);
}

static bool has_peers(const struct ranks *ranks)
{
    return ranks->count > 1 && !ranks->abandoned && !forked_during(INHERITS_THREADS);
}

static bool mpi_has_ended(void)
{
    int ended = 0;
    MPI_Finalized(&ended);
    return ended;
}

static void free_communicator(struct ranks *ranks)
{
    if (has_peers(ranks) && !mpi_has_ended()) {
        MPI_Comm_free(&ranks->node);
        MPI_Comm_free(&ranks->all);
    }
}

static int join_world(struct launch launch)
{
    int count = 1, threading = MPI_THREAD_SINGLE;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    if (count == 1)
        return mpi.owner && launch.least_copies > 1 ? refuse_mismatch(launch) : STARCELL_OK;
    MPI_Query_thread(&threading);
    if (threading < MPI_THREAD_MULTIPLE)
        return fail(STARCELL_ERR_RESOURCES,
                    "MPI runs at thread level %d; several ranks need MPI_THREAD_MULTIPLE (%d) from MPI_Init_thread",
                    threading, MPI_THREAD_MULTIPLE);
    forked_begin_use(INHERITS_THREADS);
    take_communicator(&world, MPI_COMM_WORLD);
    MPI_Comm_dup(MPI_COMM_WORLD, &mpi.tasks);
    return STARCELL_OK;
}

static void stop_mpi(void)
{
    if (world.count > 1)
        forked_end_use(INHERITS_THREADS);
    if (world.count > 1 && !mpi_has_ended())
        MPI_Comm_free(&mpi.tasks);
    free_communicator(&world);
    if (mpi.owner == getpid() && !mpi_has_ended())
        MPI_Finalize();
    mpi.started = false;
    mpi.owner = 0;
    world = (struct ranks){.count = 1, .node_count = 1};
}

static int start_mpi(void)
{
    struct launch launch;
    TRY(launcher_detect(&launch));
    const bool wanted = launch.kind == LAUNCH_MPI || launch.kind == LAUNCH_STRANDED;
    int running = 0, threading = 0;
    MPI_Initialized(&running);
    if (mpi_has_ended() && wanted)
        return fail(STARCELL_ERR_ARGUMENT, "MPI has been finalised and cannot start again in this process");
    if (!running && wanted) {
#ifdef OPEN_MPI
        /* It would abort. Others find their peers through Slurm's own library, or start alone. */
        if (launch.kind == LAUNCH_STRANDED)
            return refuse_mismatch(launch);
#endif
        /* StarPU-MPI's thread polls without pause, and would take half of a core that it shares with a worker. */
        setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
        if (MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading) != MPI_SUCCESS)
            return fail(STARCELL_ERR_RUNTIME, "MPI did not start");
        mpi.owner = getpid();
        running = 1;
    }
    const int status = running && !mpi_has_ended() && launch.kind != LAUNCH_APART ? join_world(launch) : STARCELL_OK;
    if (status == STARCELL_OK)
        mpi.started = true;
    else
        stop_mpi();
    return status;
}

int ranks_start(void)
{
    TRY(forked_refuse(INHERITS_THREADS));
    pthread_mutex_lock(&mpi.lock);
    standard_streams_reserve();
    const int status = mpi.started ? STARCELL_OK : start_mpi();
    pthread_mutex_unlock(&mpi.lock);
    return status;
}

void ranks_stop(void)
{
    if (forked_during(INHERITS_THREADS))
        return;
    pthread_mutex_lock(&mpi.lock);
    if (!world.abandoned)
        stop_mpi();
    pthread_mutex_unlock(&mpi.lock);
}

struct ranks *ranks_world(void)
{
    return &world;
}

int ranks_create_alone(struct ranks **ranks)
{
    *ranks = malloc(sizeof **ranks);
    if (!*ranks)
        return fail(STARCELL_ERR_RESOURCES, "out of memory");
    **ranks = (struct ranks){.count = 1, .node_count = 1};
    return STARCELL_OK;
}

int ranks_duplicate_world(struct ranks **ranks)
{
    struct ranks *made = NULL;
    const int status = ranks_agree(&world, ranks_create_alone(&made));
    if (status != STARCELL_OK || !made) {
        free(made);
        return status;
    }
    if (world.count > 1)
        take_communicator(made, world.all);
    *ranks = made;
    return STARCELL_OK;
}

void ranks_destroy(struct ranks *ranks)
{
    free_communicator(ranks);
    free(ranks);
}

int ranks_self(const struct ranks *ranks)
{
    return ranks->self;
}

int ranks_count(const struct ranks *ranks)
{
    return ranks->count;
}

int node_self(const struct ranks *ranks)
{
    return ranks->node_self;
}

int node_count(const struct ranks *ranks)
{
    return ranks->node_count;
}

MPI_Comm ranks_task_communicator(void)
{
    return mpi.tasks;
}

int ranks_abandon(struct ranks *ranks, int status)
{
    /* The others wait for this rank inside their call, and will never join one on the world. */
    if (status != STARCELL_OK && ranks->count > 1)
        ranks->abandoned = world.abandoned = true;
    return status;
}

bool ranks_abandoned(const struct ranks *ranks)
{
    return ranks->abandoned;
}

long ranks_minimum(struct ranks *ranks, long value)
{
    if (has_peers(ranks))
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, MPI_MIN, ranks->all);
    return value;
}

long ranks_maximum(struct ranks *ranks, long value)
{
    return -ranks_minimum(ranks, -value);
}

bool ranks_any(struct ranks *ranks, bool mine)
{
    return ranks_maximum(ranks, mine) > 0;
}

static void barrier(struct ranks *ranks)
{
    if (has_peers(ranks))
        MPI_Barrier(ranks->all);
}

/* Rank 0 decides the order. It takes its mutex only once all have arrived, and keeps it until all have theirs. */
void ranks_lock(struct ranks *ranks, pthread_mutex_t *mutex)
{
    barrier(ranks);
    if (ranks->self == 0)
        pthread_mutex_lock(mutex);
    barrier(ranks);
    if (ranks->self != 0)
        pthread_mutex_lock(mutex);
    barrier(ranks);
}

int ranks_agree(struct ranks *ranks, int status)
{
    if (!has_peers(ranks))
        return ranks->abandoned ? STARCELL_ERR_RUNTIME : status;
    const int culprit = (int)ranks_minimum(ranks, status == STARCELL_OK ? INT_MAX : ranks->self);
    if (culprit == INT_MAX)
        return STARCELL_OK;
    struct {
        int status;
        char message[ERROR_MESSAGE_SIZE];
    } failure = {.status = status};
    (void)snprintf(failure.message, sizeof failure.message, "%s", error_message());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, culprit, ranks->all);
    if (culprit == 0)
        return fail(failure.status, "%s", failure.message);
    return fail(failure.status, "%s (on rank %d)", failure.message, culprit);
}

void ranks_broadcast_from(struct ranks *ranks, int from, void *bytes, size_t size)
{
    if (has_peers(ranks))
        MPI_Bcast(bytes, (int)size, MPI_BYTE, from, ranks->all);
}

void ranks_broadcast(struct ranks *ranks, void *bytes, size_t size)
{
    ranks_broadcast_from(ranks, 0, bytes, size);
}

void ranks_add(struct ranks *ranks, double *values, int count)
{
    if (has_peers(ranks))
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, ranks->all);
}

void ranks_pass(struct ranks *ranks, void *bytes, size_t size, int from, int to)
{
    const size_t most = (size_t)1 << 30; /* MPI counts in int */
    for (size_t done = 0; has_peers(ranks) && from != to && done < size; done += most) {
        const int count = (int)(size - done < most ? size - done : most);
        if (ranks->self == from)
            MPI_Send((char *)bytes + done, count, MPI_BYTE, to, 0, ranks->all);
        else if (ranks->self == to)
            MPI_Recv((char *)bytes + done, count, MPI_BYTE, from, 0, ranks->all, MPI_STATUS_IGNORE);
    }
}

void node_gather(struct ranks *ranks, const void *mine, size_t size, void *all)
{
    if (has_peers(ranks))
        MPI_Allgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, ranks->node);
    else
        memcpy(all, mine, size);
}
