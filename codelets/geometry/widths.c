/* Each plane guesses its stuck balls where the signed distance is flat, and tries them from the smallest on. It knows
 * nothing of what other planes have found, so the tiling does not matter. */
#include "codelets/geometry/widths.h"

#include "base/error.h"
#include "codelets/geometry/stuck_ball.h"
#include "codelets/geometry/vector3.h"
#include "runtime/task/task.h"

#include <stdlib.h>
#include <string.h>

enum { DISTANCE, RESULT, LEVEL_SET, MASKS, OPERANDS };
enum { PLANES, ROWS, COLUMNS };

/* Differences across a ridge give a slope of up to a half, and more close to the crossings. */
static const double FLAT = 0.6, FLAT_IF_SMALL = 0.75, SMALL = 1.25;
/* How much too large a radius may be before a ball is settled: a guess in voxels, an approach as a factor. */
static const double GUESS_ERROR = 0.75, APPROACH_ERROR = 1.15;
/* In a sheet of even thickness all balls are alike. After this many, a plane settles only those that look smaller. */
enum { ENOUGH_BALLS = 12 };

struct arguments {
    struct voxel voxel;
    struct radii radii[SIDES];
    double reach;
};

struct guess {
    struct inscribed_ball ball;
    double slope;
    int row, column, order;
};

struct plane_search {
    const struct kernel_call *call;
    struct ball_search balls;
    struct guess *guesses;
    int count;
    bool *tried; /* by row and column */
};

/* `half` is 0 at a voxel's centre, and 1/2 at the centre of its cube, whose differences span half as much. */
static void add_guess(struct plane_search *search, const int at[3], double half, int side, double radius,
                      const double rise[3])
{
    const struct arguments *arguments = search->call->arguments;
    const double *edge = arguments->voxel.edge;
    const double slope[3] = {rise[0] / edge[0], rise[1] / edge[1], rise[2] / edge[2]};
    if (dot3(slope, slope) > (radius < SMALL ? FLAT_IF_SMALL * FLAT_IF_SMALL : FLAT * FLAT))
        return;
    /* The ridge lies uphill. The step must not cross a wall that is thinner than a voxel. */
    const double uphill = side * fmin(0.75 * (1 - half), fmax(radius, 0));
    struct guess *guess = &search->guesses[search->count];
    *guess = (struct guess){{{0}, radius, side}, length3(slope), at[ROWS], at[COLUMNS], search->count};
    for (int axis = 0; axis < 3; axis++)
        guess->ball.centre[axis] = (at[axis] + half) * edge[axis] + uphill * rise[axis];
    if (search->call->operands[DISTANCE].shape.rows == 1)
        guess->ball.centre[ROWS] = edge[ROWS] / 2;
    guess->ball.radius = fmax(radius + (half > 0 ? 0.4 : fabs(uphill) * length3(rise)), 0.1);
    search->count++;
}

static void make_guesses(struct plane_search *search, int x, int side, struct radii radii)
{
    const struct planes *distance = &search->call->operands[DISTANCE];
    const int rows = distance->shape.rows, columns = distance->shape.columns;
    const double *before = plane_at(distance, x - 1), *here = plane_at(distance, x), *after = plane_at(distance, x + 1);
    search->count = 0;
    for (int row = 0; row < rows; row++) {
        const int up = (wrap_index(row + 1, rows) - row) * columns, down = (wrap_index(row - 1, rows) - row) * columns;
        for (int column = 0, i = row * columns; column < columns; column++, i++) {
            const double radius = side * here[i];
            if (radius < radii.least - 2 || radius > radii.most + 1)
                continue;
            const int right = column + 1 < columns ? 1 : 1 - columns, left = column > 0 ? -1 : columns - 1;
            const int at[3] = {x, row, column};
            const double central[3] = {(after[i] - before[i]) / 2, (here[i + up] - here[i + down]) / 2,
                                       (here[i + right] - here[i + left]) / 2};
            if (radius > 0)
                add_guess(search, at, 0, side, radius, central);
            double mean = 0, rise[3] = {0};
            UNROLL
            for (int c = 0; c < CUBE_CORNERS; c++) {
                const double value = (c & 1 ? after : here)[i + (c >> 1 & 1) * up + (c >> 2) * right] / 4;
                mean += side * value / 2;
                add3(rise, value, (const double[3]){c & 1 ? 1 : -1, c & 2 ? 1 : -1, c & 4 ? 1 : -1});
            }
            /* A gap may pass between two solid corners. */
            if (mean > (side > 0 ? 0 : -0.25))
                add_guess(search, at, 0.5, side, mean, rise);
        }
    }
}

/* By size, and the flattest first among those of about the same size. */
static int compare_guesses(const void *first, const void *second)
{
    const struct guess *a = first, *b = second;
    const int sizes = (int)(2 * a->ball.radius) - (int)(2 * b->ball.radius);
    return sizes ? sizes : a->slope != b->slope ? (a->slope < b->slope ? -1 : 1) : a->order - b->order;
}

/* The neighbours of a guess would lead to the same ball, unless it is tiny. Returns whether it is the first. */
static bool claim(const struct plane_search *search, const struct guess *guess)
{
    const struct shape shape = search->call->operands[DISTANCE].shape;
    const double *edge = search->balls.facets->voxel.edge, near = fmax(guess->ball.radius / 3, 1);
    if (guess->ball.radius < 1)
        return true;
    if (search->tried[guess->row * shape.columns + guess->column])
        return false;
    const int rows = (int)fmin(near / edge[ROWS], shape.rows - 1), columns = (int)(near / edge[COLUMNS]);
    for (int row = guess->row - rows; row <= guess->row + rows; row++)
        for (int column = guess->column - columns; column <= guess->column + columns; column++)
            search->tried[wrap_index(row, shape.rows) * shape.columns + wrap_index(column, shape.columns)] = true;
    return true;
}

static double smallest_radius(struct plane_search *search, struct radii radii)
{
    qsort(search->guesses, (size_t)search->count, sizeof *search->guesses, compare_guesses);
    memset(search->tried, 0, shape_plane_values(search->call->operands[DISTANCE].shape) * sizeof *search->tried);
    double smallest = INFINITY, smallest_approach = INFINITY;
    for (int g = 0, settled = 0; g < search->count; g++) {
        struct inscribed_ball ball = search->guesses[g].ball;
        if (ball.radius > smallest + GUESS_ERROR || !claim(search, &search->guesses[g]) ||
            !ball_approach(&search->balls, &ball))
            continue;
        const double approach = ball.radius;
        if (approach > (settled < ENOUGH_BALLS ? APPROACH_ERROR * smallest : smallest_approach) ||
            !ball_settle(&search->balls, &ball) || ball.radius < radii.least)
            continue;
        settled++;
        smallest = fmin(smallest, ball.radius);
        smallest_approach = fmin(smallest_approach, approach * (1 - 1e-3));
    }
    return smallest;
}

static void smallest_balls_cpu(const struct kernel_call *call)
{
    const struct arguments *arguments = call->arguments;
    const size_t points = shape_plane_values(call->operands[DISTANCE].shape);
    const int halo = (int)ceil(arguments->reach / arguments->voxel.edge[PLANES]);
    struct facets facets;
    struct plane_search search = {call,
                                  {.facets = &facets, .masks = &call->operands[MASKS]},
                                  .guesses = kernel_scratch(points * (2 * sizeof(struct guess) + sizeof(bool)))};
    if (!search.guesses)
        return;
    search.tried = (bool *)(search.guesses + 2 * points);
    const bool collected = facets_collect(&facets, &call->operands[LEVEL_SET], arguments->voxel, call->first - halo,
                                          call->count + 2 * halo);
    double *result = own_planes(call, RESULT);
    for (int x = call->first; collected && x < call->first + call->count; x++)
        for (int side = WALLS; side < SIDES; side++) {
            search.count = 0;
            if (arguments->radii[side].most > 0)
                make_guesses(&search, x, side == WALLS ? 1 : -1, arguments->radii[side]);
            *result++ = -smallest_radius(&search, arguments->radii[side]);
        }
    if (!collected || search.balls.out_of_memory)
        kernel_failed("measuring walls and gaps", "out of memory");
    free(search.balls.contacts);
    facets_release(&facets);
}

static struct codelet smallest_balls_codelet = {.name = "smallest_balls", .cpu = smallest_balls_cpu};
REGISTER_CODELET(smallest_balls_codelet)

int submit_smallest_balls(const struct reduction *smallest, const struct field *distance, const struct field *level_set,
                          const struct field *masks, struct voxel voxel, const struct radii radii[SIDES])
{
    /* A guess lies up to a voxel from its plane, and may be two voxels larger than was asked. */
    const double reach = 1 + ball_search_reach(fmax(radii[WALLS].most, radii[GAPS].most) + 2);
    const struct arguments arguments = {voxel, {radii[WALLS], radii[GAPS]}, reach};
    const int halo = planes_within(level_set, voxel, reach);
    const struct operand operands[OPERANDS] = {[DISTANCE] = {distance, ACCESS_READ, 1, 1},
                                               [RESULT] = {smallest->partial, ACCESS_WRITE, 0, 0},
                                               [LEVEL_SET] = {level_set, ACCESS_READ, halo, halo},
                                               [MASKS] = {masks, ACCESS_READ, halo, halo}};
    TRY(submit_tasks(&smallest_balls_codelet, operands, OPERANDS, &arguments, sizeof arguments));
    return submit_reduction(smallest);
}

static void surface_area_cpu(const struct kernel_call *call)
{
    const struct planes *level_set = &call->operands[0];
    double *areas = own_planes(call, RESULT);
    for (int p = 0; p < call->count; p++) {
        struct facets facets;
        areas[p] = 0;
        if (facets_collect(&facets, level_set, *(const struct voxel *)call->arguments, call->first + p, 1))
            for (size_t f = 0; f < facets.row_start[level_set->shape.rows]; f++)
                areas[p] += facets.all[f].area;
        else
            kernel_failed("measuring a surface", "out of memory");
        facets_release(&facets);
    }
}

static struct codelet surface_area_codelet = {.name = "surface_area", .cpu = surface_area_cpu};
REGISTER_CODELET(surface_area_codelet)

int submit_surface_area(const struct reduction *area, const struct field *level_set, struct voxel voxel)
{
    const struct operand operands[] = {{level_set, ACCESS_READ, 0, 1}, [RESULT] = {area->partial, ACCESS_WRITE, 0, 0}};
    TRY(submit_tasks(&surface_area_codelet, operands, COUNT_OF(operands), &voxel, sizeof voxel));
    return submit_reduction(area);
}
