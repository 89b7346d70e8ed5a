#include "runtime/machine/forked.h"

#include "base/error.h"

#include <stdatomic.h>
#include <unistd.h>

static struct {
    atomic_int users, process;
} parts[INHERITS_HIP + 1];

void forked_begin_use(enum inheritance part)
{
    parts[part].process = getpid();
    parts[part].users++;
}

void forked_end_use(enum inheritance part)
{
    parts[part].users--;
}

bool forked_during(enum inheritance part)
{
    return parts[part].users > 0 && parts[part].process != getpid();
}

int forked_refuse(enum inheritance part)
{
    if (!forked_during(part))
        return STARCELL_OK;
    return fail(STARCELL_ERR_RESOURCES,
                "this process was forked %s. Start a new program instead; in Python, use "
                "multiprocessing.get_context(\"spawn\")",
                part == INHERITS_HIP ? "after its parent had started HIP, and so cannot use a GPU"
                                     : "while its parent had a problem, a command or MPI running, and so cannot use "
                                       "starcell");
}
