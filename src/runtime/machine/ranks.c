#include "runtime/machine/communicator.h"

#include "base/error.h"
#include "runtime/machine/launcher.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct ranks {
    bool started, owns_mpi, abandoned;
    int self, count, node_self, node_count;
    MPI_Comm control, tasks, node;
} ranks = {.count = 1, .node_count = 1};

static int refuse_mismatch(struct launch launch)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(library, &length);
    library[strcspn(library, ",\n")] = '\0';
    return fail(STARCELL_ERR_RESOURCES,
                "the launcher started %d copies (%s), but MPI sees only one: they would all do the same work and write "
                "the same files. Use the launcher of %s, which starcell was built with; with srun, try --mpi=pmix",
                launch.copies, launch.variable, library);
}

static int join_world(struct launch launch)
{
    int count = 1, threading = MPI_THREAD_SINGLE;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    if (count == 1)
        return ranks.owns_mpi && launch.copies > 1 ? refuse_mismatch(launch) : STARCELL_OK;
    MPI_Query_thread(&threading);
    if (threading < MPI_THREAD_MULTIPLE)
        return fail(STARCELL_ERR_RESOURCES,
                    "MPI runs at thread level %d; several ranks need MPI_THREAD_MULTIPLE (%d) from MPI_Init_thread",
                    threading, MPI_THREAD_MULTIPLE);
    ranks.count = count;
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.self);
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks.control);
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks.tasks);
    MPI_Comm_split_type(ranks.control, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &ranks.node);
    MPI_Comm_rank(ranks.node, &ranks.node_self);
    MPI_Comm_size(ranks.node, &ranks.node_count);
    return STARCELL_OK;
}

int ranks_start(void)
{
    if (ranks.started)
        return STARCELL_OK;
    const struct launch launch = launcher_detect();
    int running = 0, ended = 0, threading = 0;
    MPI_Initialized(&running);
    MPI_Finalized(&ended);
    if (ended && launch.copies != 1)
        return fail(STARCELL_ERR_ARGUMENT, "MPI has been finalised and cannot start again in this process");
    if (!running && launch.copies != 1) {
        /* StarPU-MPI's thread polls without pause, and would take half of a core that it shares with a worker. */
        setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
        if (MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading) != MPI_SUCCESS)
            return fail(STARCELL_ERR_RUNTIME, "MPI did not start");
        ranks.owns_mpi = true;
        running = 1;
    }
    const int status = running && !ended ? join_world(launch) : STARCELL_OK;
    if (status == STARCELL_OK)
        ranks.started = true;
    else
        ranks_stop();
    return status;
}

void ranks_stop(void)
{
    int ended = 0;
    if (ranks.abandoned)
        return;
    MPI_Finalized(&ended);
    if (ranks.count > 1 && !ended) {
        MPI_Comm_free(&ranks.node);
        MPI_Comm_free(&ranks.tasks);
        MPI_Comm_free(&ranks.control);
    }
    if (ranks.owns_mpi && !ended)
        MPI_Finalize();
    memset(&ranks, 0, sizeof ranks);
    ranks.count = ranks.node_count = 1;
}

int ranks_self(const struct ranks *group)
{
    (void)group;
    return ranks.self;
}

int ranks_count(const struct ranks *group)
{
    (void)group;
    return ranks.count;
}

int node_self(void)
{
    return ranks.node_self;
}

int node_count(void)
{
    return ranks.node_count;
}

MPI_Comm ranks_task_communicator(void)
{
    return ranks.tasks;
}

int ranks_abandon(int status)
{
    ranks.abandoned |= status != STARCELL_OK && ranks.count > 1;
    return status;
}

bool ranks_abandoned(void)
{
    return ranks.abandoned;
}

static bool in_company(void)
{
    return ranks.count > 1 && !ranks.abandoned;
}

int ranks_minimum(int value)
{
    if (in_company())
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, ranks.control);
    return value;
}

int ranks_agree(struct ranks *group, int status)
{
    (void)group;
    if (!in_company())
        return ranks.abandoned ? STARCELL_ERR_RUNTIME : status;
    const int culprit = ranks_minimum(status == STARCELL_OK ? INT_MAX : ranks.self);
    if (culprit == INT_MAX)
        return STARCELL_OK;
    struct {
        int status;
        char message[ERROR_MESSAGE_SIZE];
    } failure = {.status = status};
    (void)snprintf(failure.message, sizeof failure.message, "%s", error_message());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, culprit, ranks.control);
    if (culprit == 0)
        return fail(failure.status, "%s", failure.message);
    return fail(failure.status, "%s (on rank %d)", failure.message, culprit);
}

void ranks_broadcast(struct ranks *group, void *bytes, size_t size)
{
    (void)group;
    if (in_company())
        MPI_Bcast(bytes, (int)size, MPI_BYTE, 0, ranks.control);
}

void ranks_add(struct ranks *group, double *values, int count)
{
    (void)group;
    if (in_company())
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, ranks.control);
}

void ranks_pass(struct ranks *group, void *bytes, size_t size, int from, int to)
{
    (void)group;
    const size_t most = (size_t)1 << 30; /* MPI counts in int */
    for (size_t done = 0; in_company() && from != to && done < size; done += most) {
        const int count = (int)(size - done < most ? size - done : most);
        if (ranks.self == from)
            MPI_Send((char *)bytes + done, count, MPI_BYTE, to, 0, ranks.control);
        else if (ranks.self == to)
            MPI_Recv((char *)bytes + done, count, MPI_BYTE, from, 0, ranks.control, MPI_STATUS_IGNORE);
    }
}

void node_gather(const void *mine, size_t size, void *all)
{
    if (in_company())
        MPI_Allgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, ranks.node);
    else
        memcpy(all, mine, size);
}

struct ranks *ranks_world(void)
{
    return &ranks;
}

bool ranks_any(struct ranks *group, bool mine)
{
    (void)group;
    return ranks_minimum(!mine) == 0;
}
