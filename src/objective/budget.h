/* How many slabs and concurrent solves a problem gets, from the workers and the memory at hand. */
#ifndef STARCELL_OBJECTIVE_BUDGET_H
#define STARCELL_OBJECTIVE_BUDGET_H

#include "objective/problem.h"
#include "physics/cell_problem.h"

struct budget {
    int slabs; /* per rank, of device fields */
    struct cell_options cell;
    bool conducts; /* there is a second cell, for conduction */
};

struct cell_options budget_conduction_cell(const struct budget *budget);

/* Lowers the number of concurrent solves until the problem fits, and fails if it does not with one. Collective. */
int budget_choose(struct budget *budget, struct context *context, const struct settings *settings,
                  const struct grid *grid, enum problem_use use, double host_fields);

#endif
