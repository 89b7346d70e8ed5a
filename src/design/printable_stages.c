/* The stages of a printable design: five that shape a projected design, from coarse to fine, and the surface stage. */
#include "design/stages.h"

#include "runtime/task/task.h"

#include <math.h>

static const struct row {
    int sharpness;          /* rises, so that the shape is found while it can still change */
    double thinness_weight; /* rises with it, since thin places cannot be told from grey ones before */
    /* A price on material makes even struts and walls. Without it a cell becomes soft through lumps on grey necks. */
    double material_weight;
    double slack;        /* falls, since a shape cannot be found under stiff penalties on a maximum */
    double stress_power; /* rises, since a high one pierces grey designs with holes */
    double coarseness;   /* how far the stage lies on the way from the finest grid to the coarsest */
    int steps;
    enum draining draining; /* channels that are pinned between the stages leave later ones time to make up for them */
} TABLE[] = {
    {2, 0, 0.5, 100, 4, 1, 60, DRAIN_NEVER},    /* finds the shape */
    {3, 0.05, 0.3, 30, 4, 1, 60, DRAIN_NEVER},  /* clears most of the grey */
    {4, 0.5, 0.1, 10, 6, 1, 60, DRAIN_FIRST},   /* thickens or sheds thin walls */
    {8, 2.5, 0.02, 3, 8, 0.5, 60, DRAIN_FIRST}, /* refines */
    {16, 10, 0, 0, 8, 0, 60, DRAIN_FIRST},      /* meets the target on the finest grid */
    {0, 0, 0, 0, 22, 0, 300, DRAIN_FIRST},      /* moves the part's surface */
};

/* A stiffer void keeps the solves of the shaping stages short, and lets loose parts feel each other. */
static const double LEAST_VOID_RATIO = 1e-4;
/* The last stage aims at a tenth of the error that the others do. */
static const double SURFACE_SOLVE_TOLERANCE = 1e-3;
/* The error of a stress is of first order in that of the solves, and stalls a search that has the usual tolerance. */
static const double STRESS_SOLVE_TOLERANCE = 3e-4;
/* A shifted threshold moves the surface away from the 1/2 at which thinness is measured. */
static const double SHIFT_WEIGHT = 3;

/* By attempt. From this stage on, walls can neither break nor be pierced. A late one leaves a design free to shed
 * walls, and an early one leaves it time to become soft by bending them. */
static const int THICKENING_STAGE[] = {4, 3, 2};
static const double BARRIER_WEIGHT = 2500;
/* On the price, each time that all of those have been tried: a light design may ignore a small part of the target. */
static const double PRICE_FALL = 0.15;

/* An automatic coarse grid keeps this many points along each axis, and this many voxels across the minimum feature. */
enum { FEWEST_POINTS = 24 };
static const double FEWEST_FEATURE_VOXELS = 1.5;

/* The same for a draft, which only a grid with more than SMALL_GRID_POINTS gets. Its part needs few steps more. */
enum { FEWEST_DRAFT_POINTS = 64, SMALL_GRID_POINTS = 1 << 19, STEPS_AFTER_DRAFT = 60 };
static const double FEWEST_DRAFT_VOXELS = 3.5;

static bool takes_level(const struct grid *finest, int level, struct coarse_grids wish, double feature_voxels)
{
    const struct grid coarse = grid_halved(*finest, level);
    if (wish.asked != AUTOMATIC_COARSE_GRIDS)
        return level <= wish.asked && grid_fewest_points(&coarse) >= FEWEST_PRINTABLE_POINTS;
    return wish.automatic && grid_fewest_points(&coarse) >= FEWEST_POINTS &&
           ldexp(feature_voxels, -level) >= FEWEST_FEATURE_VOXELS;
}

static struct stage stage_of(const struct row *row, struct stage stage, int levels,
                             const struct feature_options *feature)
{
    stage.grid = grid_halved(stage.grid, (int)(row->coarseness * levels));
    stage.most_steps = row->steps;
    stage.rounds_up = true;
    stage.ends_when_slow = true;
    stage.draining = row->draining;
    const struct feature on_grid = feature_on(feature, &stage.grid);
    stage.channel_diameter = feature_channel(&on_grid);
    stage.terms.stress = (struct stress_terms){row->stress_power, row->sharpness > 0};
    if (row->sharpness == 0) {
        stage.kind = STAGE_SURFACE;
        stage.terms.regularization.weight = 0;
        stage.search.solves.first = stage.search.solves.least =
            fmin(stage.search.solves.first, SURFACE_SOLVE_TOLERANCE);
        return stage;
    }
    stage.optional = true;
    stage.terms.void_ratio = fmax(stage.terms.void_ratio, LEAST_VOID_RATIO);
    stage.terms.sharpness = row->sharpness;
    stage.terms.thinness_weight = row->thinness_weight;
    stage.terms.slack = row->slack;
    stage.terms.shift_weight = SHIFT_WEIGHT;
    stage.terms.material_weight = row->material_weight;
    return stage;
}

int printable_stages(struct stages *stages, const struct stage *finest, struct coarse_grids grids,
                     const struct feature_options *feature)
{
    const struct feature fine = feature_on(feature, &finest->grid);
    const double voxels = isnan(feature->minimum_gap) ? INFINITY : fmin(fine.voxels, fine.gap_voxels);
    int levels = 0;
    while (takes_level(&finest->grid, levels + 1, grids, voxels))
        levels++;
    stages->count = COUNT_OF(TABLE);
    /* Stages share out what is too little for them all. */
    for (int s = stages->count - 1, steps_from_here = 0; s >= 0; s--) {
        stages->at[s] = stage_of(&TABLE[s], *finest, levels, feature);
        steps_from_here += TABLE[s].steps;
        stages->at[s].share = (double)TABLE[s].steps / steps_from_here;
    }
    return levels;
}

static bool holds_draft(const struct grid *grid, const struct feature_options *feature)
{
    const double least = FEWEST_DRAFT_VOXELS * grid_largest_spacing(grid);
    return grid_fewest_points(grid) >= FEWEST_DRAFT_POINTS && feature->diameter >= least && feature->gap >= least;
}

bool drafting_stages(struct stages *stages, const struct stage *finest, const struct feature_options *feature)
{
    struct stage draft = *finest;
    for (struct grid next = grid_halved(draft.grid, 1); holds_draft(&next, feature); next = grid_halved(next, 1))
        draft.grid = next;
    if (grid_points(&finest->grid) <= SMALL_GRID_POINTS || grid_points(&draft.grid) == grid_points(&finest->grid))
        return false;
    struct feature_options on_draft = *feature;
    on_draft.finest = draft.grid;
    printable_stages(stages, &draft, (struct coarse_grids){AUTOMATIC_COARSE_GRIDS, true}, &on_draft);
    struct stage *last = &stages->at[stages->count++];
    *last = stage_of(&TABLE[COUNT_OF(TABLE) - 1], *finest, 0, feature);
    last->most_steps = STEPS_AFTER_DRAFT;
    last->share = 1;
    return true;
}

struct variation {
    int thickening; /* the stage */
    int price_falls;
};

static struct variation variation_of(int attempt, enum purpose purpose)
{
    const int kinds = COUNT_OF(THICKENING_STAGE);
    if (purpose == FOR_RATIO)
        return (struct variation){THICKENING_STAGE[kinds - 1], 0};
    /* Early thickening keeps many small holes, whose edges raise the stress. Either price may suit. */
    if (purpose == FOR_STRESS)
        return (struct variation){THICKENING_STAGE[0], 1 - attempt % 2};
    return (struct variation){THICKENING_STAGE[attempt % kinds], attempt / kinds};
}

void printable_stages_vary(struct stages *stages, int attempt, enum purpose purpose)
{
    const struct variation variation = variation_of(attempt, purpose);
    for (int s = 0; s < stages->count && purpose == FOR_STRESS; s++) {
        struct solve_tolerances *solves = &stages->at[s].search.solves;
        if (stages->at[s].kind == STAGE_SURFACE)
            solves->first = solves->least = fmin(solves->first, STRESS_SOLVE_TOLERANCE);
    }
    for (int s = 0; stages->at[s].kind == STAGE_SEARCH; s++) {
        struct model_terms *terms = &stages->at[s].terms;
        stages->at[s].thickens = s == variation.thickening;
        terms->barrier = s < variation.thickening ? 0 : BARRIER_WEIGHT / terms->thinness_weight;
        terms->material_weight *= pow(PRICE_FALL, variation.price_falls);
    }
}
