#include "solver/team.h"

#include "base/clock.h"
#include "base/error.h"
#include "runtime/context.h"
#include "runtime/task/task.h"

#include <stdlib.h>

static const double PROGRESS_SECONDS = 5;

struct team {
    struct team_options options;
    struct linear_operator *matrix;
    struct context *context;
    struct multigrid *multigrid;
    struct cg_solver *solvers[MAX_TEAM_SOLVERS];
    double quiet_since;
};

static int create_solvers(struct team *team)
{
    for (int i = 0; i < team->options.solvers; i++)
        if (!team->solvers[i])
            TRY(cg_solver_create(&team->solvers[i], team->matrix, team->multigrid));
    return STARCELL_OK;
}

void team_free_vectors(struct team *team)
{
    for (int i = 0; i < team->options.solvers; i++) {
        cg_solver_destroy(team->solvers[i]);
        team->solvers[i] = NULL;
    }
}

static int create_members(struct team *team, enum coarsening coarsening)
{
    TRY(multigrid_create(&team->multigrid, team->matrix, coarsening));
    return create_solvers(team);
}

static void destroy_members(struct team *team)
{
    team_free_vectors(team);
    multigrid_destroy(team->multigrid);
    team->multigrid = NULL;
}

int team_create(struct team **team, struct linear_operator *matrix, const struct team_options *options)
{
    *team = malloc(sizeof **team);
    if (!*team)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the solvers");
    **team = (struct team){.options = *options, .matrix = matrix, .context = field_context(matrix->coefficients)};
    return create_members(*team, options->levels == LEVELS_SPLIT ? COARSEN_SPLIT : COARSEN_PLAIN);
}

void team_destroy(struct team *team)
{
    if (team)
        destroy_members(team);
    free(team);
}

int submit_team_setup(struct team *team)
{
    return submit_multigrid_setup(team->multigrid);
}

bool team_has_split_levels(const struct team *team)
{
    return team->multigrid->coarsening == COARSEN_SPLIT;
}

static int allocate_team(void *closure)
{
    const struct team *model = closure;
    struct team *team = NULL;
    const int status = team_create(&team, model->matrix, &model->options);
    team_destroy(team);
    return status;
}

static int need_of(const struct team *team, enum coarse_levels levels, struct memory_amount *need)
{
    struct team model = *team;
    model.options.levels = levels;
    return context_dry_run(team->context, allocate_team, &model, need);
}

static int split_levels(struct team *team)
{
    struct memory_amount plain, split;
    TRY(need_of(team, LEVELS_PLAIN, &plain));
    TRY(need_of(team, LEVELS_SPLIT, &split));
    const struct memory_amount more = {split.host_bytes - plain.host_bytes, split.device_bytes - plain.device_bytes};
    if (context_check_memory(team->context, more) != STARCELL_OK) {
        notice("the solves converge slowly, but memory has no room for the split coarse levels that would help");
        team->options.levels = LEVELS_PLAIN;
        return STARCELL_OK;
    }
    team->options.levels = LEVELS_SPLIT;
    destroy_members(team);
    TRY(create_members(team, COARSEN_SPLIT));
    return submit_multigrid_setup(team->multigrid);
}

static struct cg_solver *solver_at(const struct team *team, int place)
{
    return team->solvers[place % team->options.solvers];
}

static int start_solve(const struct team *team, const struct round *round, int place)
{
    if (place >= round->count)
        return STARCELL_OK;
    struct solve *solve = round->solves[place];
    tasks_set_load_case(team->context, solve->load_case);
    if (round->begin)
        TRY(round->begin(place, round->closure));
    solve->patience = round->may_split && team->options.levels == LEVELS_AUTOMATIC ? team->options.patience : 0;
    return cg_solver_start(solver_at(team, place), solve);
}

static int start_solves(const struct team *team, const struct round *round, int first)
{
    for (int place = first; place < first + team->options.solvers; place++)
        TRY(start_solve(team, round, place));
    return STARCELL_OK;
}

static void show_progress(struct team *team, const struct round *round, int place)
{
    const struct cg_history *history = &round->solves[place]->history;
    const double energy = round->solves[place]->energy.start - history->gained;
    if (!team->options.shows_progress || history->iterations < FEWEST_GAINS ||
        clock_seconds() - team->quiet_since < PROGRESS_SECONDS)
        return;
    team->quiet_since = clock_seconds();
    if (energy > history->error)
        notice("solve %d of %d is at CG iteration %d, and its result within about %.2g %%", place + 1, round->count,
               history->iterations, 100 * history->error / energy);
    else
        notice("solve %d of %d is at CG iteration %d", place + 1, round->count, history->iterations);
}

static int await_solve(struct team *team, const struct round *round, int place)
{
    while (!cg_solver_is_done(solver_at(team, place))) {
        for (int turn = 0; turn < team->options.solvers; turn++)
            TRY(cg_solver_advance(solver_at(team, place + turn)));
        show_progress(team, round, place);
    }
    return STARCELL_OK;
}

/* The slow solve goes on from where it is. How far the later ones have come depends on the number of solvers. */
static int go_on_with_split_levels(struct team *team, const struct round *round, int place, struct solve_report *report)
{
    for (int other = place + 1; other < place + team->options.solvers && other < round->count; other++)
        TRY(await_solve(team, round, other));
    struct solve *slow = round->solves[place];
    report->cg_iterations += slow->report.cg_iterations;
    slow->max_iterations -= slow->report.cg_iterations;
    slow->energy.start -= slow->history.gained;
    for (int later = place; later < round->count; later++) {
        round->solves[later]->warm = later == place;
        round->solves[later]->squared_residual *= later == place;
        round->solves[later]->history = (struct cg_history){0};
    }
    tasks_set_load_case(team->context, NO_LOAD_CASE);
    TRY(split_levels(team));
    TRY(start_solves(team, round, place));
    return await_solve(team, round, place);
}

int team_solve(struct team *team, const struct round *round, struct solve_report *report)
{
    *report = (struct solve_report){0};
    team->quiet_since = clock_seconds();
    TRY(create_solvers(team));
    TRY(start_solves(team, round, 0));
    for (int place = 0; place < round->count; place++) {
        TRY(await_solve(team, round, place));
        if (round->solves[place]->slow)
            TRY(go_on_with_split_levels(team, round, place, report));
        solve_report_add(report, &round->solves[place]->report);
        tasks_set_load_case(team->context, round->solves[place]->load_case);
        if (round->end)
            TRY(round->end(place, round->closure));
        TRY(start_solve(team, round, place + team->options.solvers));
    }
    tasks_set_load_case(team->context, NO_LOAD_CASE);
    return STARCELL_OK;
}
