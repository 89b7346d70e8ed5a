#include "runtime/task/codelet.h"

#include <string.h>

static struct codelet *codelets;
static int count;

void codelet_register(struct codelet *codelet)
{
    struct codelet **place = &codelets;
    while (*place && strcmp((*place)->name, codelet->name) < 0)
        place = &(*place)->next;
    codelet->next = *place;
    codelet->index = count++;
    *place = codelet;
}

const struct codelet *codelet_list(void)
{
    return codelets;
}

int codelet_count(void)
{
    return count;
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
