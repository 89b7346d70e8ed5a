/* How a run goes on from a result. Nothing here is collective. */
#ifndef STARCELL_COMMANDS_RESUMPTION_H
#define STARCELL_COMMANDS_RESUMPTION_H

#include "commands/job.h"

/* What the result that a run starts from has recorded. */
struct earlier_run {
    bool known; /* or else the start is no result, or its record is missing or unreadable */
    struct settings settings;
    int stages_left;
    bool converged;
};

int earlier_run_read(struct earlier_run *earlier, const struct job *job);
/* Compares that run with the job's. A run that goes on among coarse grids takes their number into its settings. */
int earlier_run_compare(const struct earlier_run *earlier, struct job *job, struct restart *restart);

#endif
