/* CG solvers that take turns at a list of solves, with the multigrid that they share. Results do not depend on their
 * number. Every call is collective. */
#ifndef STARCELL_SOLVER_TEAM_H
#define STARCELL_SOLVER_TEAM_H

#include "solver/cg.h"

enum { MAX_TEAM_SOLVERS = MAX_STRAINS };

enum coarse_levels { LEVELS_AUTOMATIC, LEVELS_PLAIN, LEVELS_SPLIT };

struct team_options {
    int solvers;
    enum coarse_levels levels;
    int patience;        /* automatic levels are split once a solve is likely to need more further iterations */
    bool shows_progress; /* of long solves, in notices */
};

struct team;

/* `matrix` is K in float32, and stays the caller's. The team must be destroyed even after a failure. */
int team_create(struct team **team, struct linear_operator *matrix, const struct team_options *options);
void team_destroy(struct team *team);

/* After the matrix's coefficients have changed. */
int submit_team_setup(struct team *team);
bool team_has_split_levels(const struct team *team);
/* Frees the solvers' vectors until the next round. */
void team_free_vectors(struct team *team);

/* The solve at place p goes to solver p mod their number, and they retire in order. */
struct round {
    int count;
    struct solve *solves[MAX_STRAINS];
    /* Either may be NULL. `begin` precedes each start of a solve, and `end` follows its end. */
    int (*begin)(int place, void *closure), (*end)(int place, void *closure);
    void *closure;
    bool may_split; /* if the levels are then split, the solves that follow start from zero */
};

int team_solve(struct team *team, const struct round *round, struct solve_report *report);

#endif
