#include "physics/buckling.h"

#include "codelets/geometry/vector3.h"
#include "codelets/vector/linear.h"
#include "physics/long_waves.h"

#include <string.h>

/* From about this strain on, the lowest mode is a ripple of the surface as short as the grid allows. */
static const double RIPPLE_STRETCH = 0.3;
/* A mode with this share of the largest softening is a rival, and one that is further below is given up. */
static const double RIVAL_SHARE = 0.85;
static const double TOLERANCE = 3e-4;
/* With less of the energy in its mean strain, a long wave is the periodic mode. */
static const double LEAST_MEAN_SHARE = 1e-2;
/* A wave must be this much lower than a simpler one to count as the lowest. */
static const double MARGIN = 2e-3;
/* An axis with less than this share of the longest edge is thin: the waves along it span many cells. */
static const double THIN_SHARE = 0.5;
/* A cell that buckles below so many times the void's modulus is held by nothing else. */
static const double VOID_LIKE = 10, LEAST_VOID = 1e-9;

struct wave_search {
    struct buckling *buckling;
    const struct prestress *prestress;
    int max_iterations;
    struct field *shape; /* receives the last mode, unless it is NULL */
};

/* Of the given stress, as all softenings outside the eigenvalue problems are. */
static double ripple_softening(const struct prestress *prestress)
{
    return prestress->size * prestress->stretch / RIPPLE_STRETCH;
}

static double largest_softening(const struct buckling *buckling)
{
    return buckling->rival_count > 0 ? buckling->rivals[0].softening : 0;
}

static struct eigen_goal goal_of(const struct wave_search *search)
{
    const double floor = RIVAL_SHARE * fmax(largest_softening(search->buckling), ripple_softening(search->prestress));
    return (struct eigen_goal){TOLERANCE, floor / search->prestress->size, search->max_iterations};
}

static bool same_wave(struct wave a, struct wave b)
{
    return fabs(a.phases[0] - b.phases[0]) + fabs(a.phases[1] - b.phases[1]) + fabs(a.phases[2] - b.phases[2]) < 1e-9;
}

static bool same_mode(const struct buckling_mode *a, const struct buckling_mode *b)
{
    return a->long_wave == b->long_wave &&
           (a->long_wave ? fabs(dot3(a->direction, b->direction)) > 0.99 : same_wave(a->wave, b->wave));
}

/* Keeps the rivals in order, and each once. */
static void enter(const struct wave_search *search, struct buckling_mode mode, const struct eigenpair *found)
{
    struct buckling *buckling = search->buckling;
    mode.softening = found->value * search->prestress->size;
    buckling->ran_out = buckling->ran_out || found->ran_out;
    int place = 0;
    while (place < buckling->rival_count && !same_mode(&mode, &buckling->rivals[place]))
        place++;
    if (place < buckling->rival_count && mode.softening <= buckling->rivals[place].softening)
        return;
    buckling->rival_count += place == buckling->rival_count && place < MAX_RIVALS;
    for (; place > 0 && mode.softening > (1 + MARGIN) * buckling->rivals[place - 1].softening; place--)
        if (place < MAX_RIVALS)
            buckling->rivals[place] = buckling->rivals[place - 1];
    if (place < MAX_RIVALS)
        buckling->rivals[place] = mode;
}

static int solve_wave(const struct wave_search *search, struct wave wave)
{
    struct wave_problem problem;
    struct eigenpair found;
    int status = wave_problem_create(&problem, search->prestress, wave.phases);
    if (status == STARCELL_OK)
        status = lobpcg_solve(problem.lobpcg, &(struct border){0}, goal_of(search), &found);
    if (status == STARCELL_OK)
        enter(search, (struct buckling_mode){.wave = wave}, &found);
    if (status == STARCELL_OK && search->shape)
        status = submit_mode_values(search->shape, lobpcg_vector(problem.lobpcg), search->prestress->cell->input,
                                    &(struct mode_arguments){.wave = problem.wave});
    wave_problem_destroy(&problem);
    return status;
}

static int follow_direction(const struct wave_search *search, struct long_waves *waves, const double start[3])
{
    struct buckling_mode mode = {.direction = {start[0], start[1], start[2]}};
    struct eigenpair found;
    TRY(long_waves_solve(waves, mode.direction, goal_of(search), &found));
    mode.long_wave = found.border_share > LEAST_MEAN_SHARE;
    enter(search, mode, &found);
    return search->shape ? submit_long_wave(search->shape, waves, mode.direction, &found) : STARCELL_OK;
}

/* The guess errs more in some directions than in others, so the axes are tried too. */
static int follow_directions(const struct wave_search *search, struct long_waves *waves)
{
    double guess[3];
    long_waves_guess(waves, guess);
    TRY(follow_direction(search, waves, guess));
    for (int axis = 0; axis < search->prestress->grid.dim; axis++)
        if (fabs(guess[axis]) < 0.99)
            TRY(follow_direction(search, waves, (const double[3]){axis == 0, axis == 1, axis == 2}));
    return STARCELL_OK;
}

/* From that direction, or without one from several. */
static int solve_long_waves(const struct wave_search *search, const double *direction)
{
    struct long_waves waves;
    int status = long_waves_create(&waves, search->prestress);
    if (status == STARCELL_OK)
        status = direction ? follow_direction(search, &waves, direction) : follow_directions(search, &waves);
    long_waves_destroy(&waves);
    return status;
}

/* A wave and its opposite have the same modes. This is the one whose first complex phase is positive. */
static struct wave canonical(struct wave wave)
{
    for (int axis = 0, sign = 0; axis < 3; axis++) {
        const double sixths = round(6 * wave.phases[axis]);
        const double exact = fabs(6 * wave.phases[axis] - sixths) < 1e-9 ? sixths / 6 : wave.phases[axis];
        const double own = exact - 2 * ceil((exact - 1) / 2);
        if (sign == 0 && own != round(own))
            sign = own > 0 ? 1 : -1;
        wave.phases[axis] = own == round(own) ? fabs(own) : sign * own;
    }
    return wave;
}

static int try_wave(const struct wave_search *search, struct wave wave)
{
    struct buckling *buckling = search->buckling;
    wave = canonical(wave);
    for (int w = 0; w < buckling->wave_count; w++)
        if (same_wave(buckling->waves[w], wave))
            return STARCELL_OK;
    if (buckling->wave_count == MAX_WAVES)
        return STARCELL_OK;
    buckling->waves[buckling->wave_count++] = wave;
    return solve_wave(search, wave);
}

static struct wave corner_wave(int corner)
{
    return (struct wave){{corner & 1, corner >> 1 & 1, corner >> 2}};
}

/* The phase of a wave whose half is as long as the longest edge; 1 unless the axis is thin. */
static double thin_phase(const struct grid *grid, int axis)
{
    const double share = grid->length[axis] / grid_longest_edge(grid);
    return share < THIN_SHARE ? share : 1;
}

/* The walls of a slice of a prism buckle in waves as long as they are wide, however thin the slice is. */
static int try_thin_axis(const struct wave_search *search, int axis)
{
    const struct grid *grid = &search->prestress->grid;
    for (int doublings = 0; ldexp(thin_phase(grid, axis), doublings) < 2.0 / 3; doublings++)
        for (int corner = 0; corner < 1 << grid->dim; corner++) {
            struct wave wave = corner_wave(corner);
            wave.phases[axis] = ldexp(thin_phase(grid, axis), doublings);
            TRY(try_wave(search, wave));
        }
    return STARCELL_OK;
}

/* Moves along one axis at a time while the factor falls. Along a thin one the stride is a share of the phase. */
static int descend(const struct wave_search *search, double stride)
{
    const struct grid *grid = &search->prestress->grid;
    const struct buckling *buckling = search->buckling;
    for (bool moved = true; moved;) {
        const struct wave from = buckling->rivals[0].wave;
        for (int move = 0; move < 2 * grid->dim; move++) {
            struct wave wave = from;
            const double own = fabs(from.phases[move / 2]), thin = thin_phase(grid, move / 2);
            wave.phases[move / 2] += (move % 2 ? -stride : stride) * (thin < 1 && own > 0 ? own : thin);
            TRY(try_wave(search, wave));
        }
        moved = !same_wave(from, buckling->rivals[0].wave);
    }
    return STARCELL_OK;
}

static bool is_real(struct wave wave)
{
    return wave.phases[0] == round(wave.phases[0]) && wave.phases[1] == round(wave.phases[1]) &&
           wave.phases[2] == round(wave.phases[2]);
}

static void conclude(struct buckling *buckling, const struct prestress *prestress)
{
    const struct buckling_mode *lowest = &buckling->rivals[0];
    const double ripple = ripple_softening(prestress);
    while (buckling->rival_count > 0 &&
           !(buckling->rivals[buckling->rival_count - 1].softening > RIVAL_SHARE * fmax(lowest->softening, ripple)))
        buckling->rival_count--;
    buckling->ceiling = 1 / ripple;
    buckling->factor = largest_softening(buckling) > ripple ? 1 / lowest->softening : NAN;
    const struct material *material = prestress->cell->material;
    const double void_modulus = material_void_share(material, ELASTICITY, LEAST_VOID);
    if (material_has_pores(material, ELASTICITY) && buckling->factor * prestress->size < VOID_LIKE * void_modulus)
        buckling->factor = 0;
    buckling->uncertainty = NAN;
    buckling->wave = lowest->wave;
    buckling->long_wave = lowest->long_wave;
    memcpy(buckling->direction, lowest->direction, sizeof buckling->direction);
}

int buckling_search(struct buckling *buckling, const struct prestress *prestress, int max_iterations)
{
    const struct wave_search search = {buckling, prestress, max_iterations, NULL};
    const int dim = prestress->grid.dim;
    *buckling = (struct buckling){0};
    TRY(solve_long_waves(&search, NULL));
    for (int corner = 0; corner < 1 << dim; corner++)
        TRY(try_wave(&search, corner_wave(corner)));
    for (int axis = 0; axis < dim; axis++) {
        struct wave wave = {{0}};
        wave.phases[axis] = 2.0 / 3;
        TRY(try_wave(&search, wave));
        TRY(try_thin_axis(&search, axis));
    }
    if (largest_softening(buckling) > RIVAL_SHARE * ripple_softening(prestress))
        TRY(descend(&search, 1.0 / 3));
    /* The factor is stationary at a real wave, whose neighbours have just shown that it is a minimum. */
    if (largest_softening(buckling) > ripple_softening(prestress) && !is_real(buckling->rivals[0].wave))
        TRY(descend(&search, 1.0 / 6));
    conclude(buckling, prestress);
    return STARCELL_OK;
}

static int solve_mode(const struct wave_search *search, const struct buckling_mode *mode)
{
    return mode->long_wave ? solve_long_waves(search, mode->direction) : solve_wave(search, mode->wave);
}

int buckling_refine(struct buckling *buckling, const struct prestress *prestress, int max_iterations)
{
    const struct wave_search search = {buckling, prestress, max_iterations, NULL};
    struct buckling_mode rivals[MAX_RIVALS];
    const int count = buckling->rival_count;
    memcpy(rivals, buckling->rivals, sizeof rivals);
    buckling->rival_count = 0;
    for (int rival = 0; rival < count; rival++)
        TRY(solve_mode(&search, &rivals[rival]));
    conclude(buckling, prestress);
    return STARCELL_OK;
}

static int normalize(struct field *shape, double points)
{
    struct reduction sum = {0};
    double squares = 0;
    int status = reduction_create(&sum, shape, 1, 0);
    if (status == STARCELL_OK)
        status = submit_inner_product(&sum, shape, shape);
    if (status == STARCELL_OK)
        status = submit_reduction(&sum);
    if (status == STARCELL_OK)
        status = reduction_read(&sum, &squares);
    reduction_destroy(&sum);
    TRY(status);
    return submit_combination(shape, &shape, &(double){squares > 0 ? sqrt(points / squares) : 0}, 1);
}

int buckling_shape(struct field *out, const struct buckling *buckling, const struct prestress *prestress,
                   int max_iterations)
{
    struct buckling scratch = {0};
    TRY(solve_mode(&(struct wave_search){&scratch, prestress, max_iterations, out}, &buckling->rivals[0]));
    return normalize(out, (double)grid_points(&prestress->grid));
}

/* A complex wave, or else the long waves. */
int buckling_allocate(const struct solved_cell *cell, const struct grid *grid)
{
    struct prestress prestress;
    struct wave_problem problem = {0};
    struct long_waves waves = {0};
    int status = prestress_create(&prestress, cell, grid, &(struct voigt_matrix){0}, (const double[MAX_STRAINS]){1});
    if (status == STARCELL_OK)
        status = wave_problem_create(&problem, &prestress, (const double[3]){0.5});
    wave_problem_destroy(&problem);
    if (status == STARCELL_OK)
        status = long_waves_create(&waves, &prestress);
    long_waves_destroy(&waves);
    prestress_destroy(&prestress);
    return status;
}
