/* Both steps give each contact a weight that falls with its distance, and bring the mean direction to zero by Newton's
 * method. That mean is the slope of the distance to the surface, blurred over a length called the softness. */
#include "codelets/geometry/stuck_ball.h"

#include "codelets/geometry/vector3.h"

#include <stdlib.h>
#include <string.h>

/* The greatest slope at a stuck ball. Flanks within 7.5 degrees of parallel make a wall. */
static const double TAPER = 0.065;
/* Above this slope one contact outweighs all others, and Newton's method knows nothing of them. */
static const double ONE_SIDED = 0.5;
/* A contact counts until it lies this many softnesses beyond the nearest. */
static const double TAIL = 6;
static const double BLUR = 0.3, FINEST_SOFTNESS = 0.004; /* in voxels, and in radii */
static const double FACET_SIZE = 1.1;                    /* from its centre */
static const double SETTLING_RANGE = 0.75;
enum { APPROACH_STEPS = 7, SETTLING_STEPS = 40 };

struct contact {
    double corners[3][3];
    double offset[3], distance; /* of its nearest point; the distance is a lower bound once the ball has moved */
    bool fixed;                 /* it borders on the other phase's mask */
};

/* Weighted sums over the contacts. `pull` is the derivative of the weight's logarithm by the ball's centre. */
struct balance {
    double weight, radius, direction[3], pull[3], product[3][3];
};

static void balance_add(struct balance *sums, double weight, double radius, const double direction[3],
                        const double pull[3])
{
    sums->weight += weight;
    sums->radius += weight * radius;
    add3(sums->direction, weight, direction);
    add3(sums->pull, weight, pull);
    UNROLL
    for (int i = 0; i < 3; i++)
        add3(sums->product[i], weight * direction[i], pull);
}

static double balance_slope(const struct balance *sums)
{
    return length3(sums->direction) / sums->weight;
}

/* A damped Newton step. Each direction turns by `turn` per length that the ball moves across it. */
static void balance_step(double step[3], const struct balance *sums, double softness, double turn, double longest)
{
    const double damping = pow(0.15 * sums->weight / sums->radius, 2);
    double normal[3][3] = {{damping, 0, 0}, {0, damping, 0}, {0, 0, damping}}, right[3] = {0};
    step[0] = step[1] = step[2] = 0;
    if (balance_slope(sums) > ONE_SIDED) {
        add3(step, -softness / sums->weight, sums->direction);
        return;
    }
    for (int i = 0; i < 3; i++) {
        const double mean = sums->direction[i] / sums->weight;
        double row[3];
        for (int j = 0; j < 3; j++)
            row[j] = (sums->product[i][j] - mean * sums->pull[j]) / sums->weight - (i == j) * turn;
        for (int j = 0; j < 3; j++)
            add3(normal[j], row[j], row);
        add3(right, -mean, row);
    }
    for (int i = 0; i < 3; i++) {
        double cofactors[3];
        cross3(cofactors, normal[(i + 1) % 3], normal[(i + 2) % 3]);
        step[i] = dot3(cofactors, right) / dot3(cofactors, normal[i]);
    }
    const double length = length3(step);
    for (int i = 0; length > longest && i < 3; i++)
        step[i] *= longest / length;
}

static double approach_range(double radius)
{
    return 1.5 + radius / 3;
}

double ball_search_reach(double radius)
{
    return radius + 2 * approach_range(radius) + 2 * SETTLING_RANGE + FACET_SIZE + 1;
}

static double separation(const double a[3], const double b[3])
{
    double difference[3];
    subtract3(difference, a, b);
    return length3(difference);
}

struct blurred {
    struct balance sums;
    double side, radius, sharpness;
};

static void add_blurred(const struct near_facet *near, void *closure)
{
    struct blurred *blurred = closure;
    const float *normal = near->facet->normal;
    const double direction[3] = {blurred->side * normal[0], blurred->side * normal[1], blurred->side * normal[2]};
    const double height = dot3(direction, near->offset);
    if (height <= 0)
        return;
    const double excess = dot3(near->offset, near->offset) - blurred->radius * blurred->radius;
    double pull[3] = {0};
    add3(pull, blurred->sharpness, near->offset);
    balance_add(&blurred->sums, near->facet->area * exp(-blurred->sharpness * excess / 2), height, direction, pull);
}

bool ball_approach(const struct ball_search *search, struct inscribed_ball *ball)
{
    if (ball->radius < 2 * BLUR)
        return true;
    const struct inscribed_ball guess = *ball;
    const double range = approach_range(guess.radius);
    for (int count = 1;; count++) {
        struct blurred blurred = {.side = ball->side, ball->radius, 1 / (BLUR * fmax(ball->radius, 1))};
        facets_visit(search->facets, ball->centre, sqrt(pow(ball->radius, 2) + 2 * TAIL / blurred.sharpness),
                     add_blurred, &blurred);
        if (!(blurred.sums.weight > 0))
            return false;
        ball->radius = blurred.sums.radius / blurred.sums.weight;
        if (ball->radius > guess.radius + range)
            return false;
        const double slope = balance_slope(&blurred.sums);
        if (slope < TAPER || count == APPROACH_STEPS)
            return slope < 2 * TAPER;
        double step[3];
        balance_step(step, &blurred.sums, BLUR, 0, range / 3);
        add3(ball->centre, 1, step);
        if (separation(ball->centre, guess.centre) > range)
            return false;
    }
}

/* Finds the triangle's nearest point. */
static void touch(struct contact *contact, const double point[3])
{
    double to[3][3], normal[3], least = INFINITY;
    for (int c = 0; c < 3; c++)
        subtract3(to[c], contact->corners[c], point);
    triangle_normal(normal, to[0], to[1], to[2]);
    for (int c = 0; c < 3; c++) {
        double edge[3], spanned[3];
        subtract3(edge, to[(c + 1) % 3], to[c]);
        cross3(spanned, to[c], edge);
        if (dot3(spanned, normal) > 0)
            continue;
        const double along = -dot3(to[c], edge) / dot3(edge, edge);
        double nearest[3] = {to[c][0], to[c][1], to[c][2]};
        add3(nearest, along > 1 ? 1 : along > 0 ? along : 0, edge);
        if (dot3(nearest, nearest) < least) {
            least = dot3(nearest, nearest);
            memcpy(contact->offset, nearest, sizeof nearest);
        }
    }
    for (int axis = 0; isinf(least) && axis < 3; axis++)
        contact->offset[axis] = normal[axis] * dot3(normal, to[0]) / dot3(normal, normal);
    contact->distance = length3(contact->offset);
}

struct gathering {
    struct ball_search *search;
    int side;
};

static bool borders_on_mask(const struct planes *masks, const int cube[3], int side)
{
    double values[CUBE_CORNERS] = {0};
    if (masks->segment_count > 0)
        cube_values(masks, cube, values);
    bool borders = false;
    for (int c = 0; c < CUBE_CORNERS; c++)
        borders = borders || values[c] * side > 0;
    return borders;
}

static void add_contacts(const struct near_facet *near, void *closure)
{
    const struct gathering *gathering = closure;
    struct ball_search *search = gathering->search;
    if (search->count + MAX_POLYGON_POINTS > search->room) {
        const size_t room = 2 * (search->count + MAX_POLYGON_POINTS);
        struct contact *grown = realloc(search->contacts, room * sizeof *grown);
        search->out_of_memory = search->out_of_memory || !grown;
        if (!grown)
            return;
        search->contacts = grown;
        search->room = room;
    }
    struct fan fan;
    facet_fan(search->facets, near, &fan);
    const bool fixed = borders_on_mask(search->masks, near->cube, -gathering->side);
    for (int p = 0; p < fan.count; p++) {
        struct contact *contact = &search->contacts[search->count++];
        memcpy(contact->corners[0], fan.centre, sizeof fan.centre);
        memcpy(contact->corners[1], fan.points[p], sizeof fan.centre);
        memcpy(contact->corners[2], fan.points[(p + 1) % fan.count], sizeof fan.centre);
        contact->distance = length3(near->offset) - FACET_SIZE;
        contact->fixed = fixed;
    }
}

struct weighing {
    struct balance sums;
    double nearest;
    double fixed, facing; /* the weight of the fixed contacts; positive if the ball is in the solid */
};

/* The nearest contact is no further than `bound`. */
static struct weighing weigh_contacts(const struct ball_search *search, const double centre[3], double softness,
                                      double bound)
{
    struct weighing weighing = {.nearest = bound};
    for (size_t c = 0; c < search->count; c++) {
        struct contact *contact = &search->contacts[c];
        if (contact->distance <= weighing.nearest + TAIL * softness)
            touch(contact, centre);
        weighing.nearest = contact->distance < weighing.nearest ? contact->distance : weighing.nearest;
    }
    for (size_t c = 0; weighing.nearest > 0 && c < search->count; c++) {
        const struct contact *contact = &search->contacts[c];
        if (contact->distance > weighing.nearest + TAIL * softness)
            continue;
        const double weight = exp((weighing.nearest - contact->distance) / softness);
        double direction[3] = {0}, pull[3] = {0}, normal[3];
        add3(direction, 1 / contact->distance, contact->offset);
        add3(pull, 1 / softness, direction);
        balance_add(&weighing.sums, weight, contact->distance, direction, pull);
        triangle_normal(normal, contact->corners[0], contact->corners[1], contact->corners[2]);
        weighing.facing += weight * copysign(1, dot3(normal, direction));
        weighing.fixed += weight * contact->fixed;
    }
    return weighing;
}

static bool lies_in_mask(const struct ball_search *search, const struct inscribed_ball *ball)
{
    if (search->masks->segment_count == 0)
        return false;
    int nearest[3];
    double values[CUBE_CORNERS];
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = (int)lround(ball->centre[axis] / search->facets->voxel.edge[axis]);
    cube_values(search->masks, nearest, values);
    return values[0] * ball->side > 0;
}

bool ball_settle(struct ball_search *search, struct inscribed_ball *ball)
{
    if (lies_in_mask(search, ball))
        return false;
    struct inscribed_ball moving = *ball;
    search->count = 0;
    facets_visit(search->facets, ball->centre, ball->radius + SETTLING_RANGE + FACET_SIZE, add_contacts,
                 &(struct gathering){search, ball->side});
    const double finest = fmin(FINEST_SOFTNESS * ball->radius, BLUR / 8);
    double softness = fmin(BLUR, ball->radius / 4) / 2, bound = ball->radius + FACET_SIZE, radius = INFINITY;
    for (int count = 0; count < SETTLING_STEPS; count++) {
        const struct weighing weighing = weigh_contacts(search, moving.centre, softness, bound);
        const struct balance *sums = &weighing.sums;
        if (!(sums->weight > 0) || weighing.facing * ball->side < 0)
            break;
        moving.radius = sums->radius / sums->weight;
        const double slope = balance_slope(sums);
        if (softness <= finest && slope < TAPER && weighing.fixed < 0.9 * sums->weight)
            radius = fmin(radius, moving.radius);
        if (softness <= finest && slope < TAPER / 5)
            break;
        /* In a slight taper the slope never vanishes, and long steps would carry the ball away. */
        double step[3];
        balance_step(step, sums, softness, 1 / moving.radius,
                     fmin(moving.radius, SETTLING_RANGE) / (slope < TAPER ? 16 : 4));
        add3(moving.centre, 1, step);
        if (separation(moving.centre, ball->centre) > SETTLING_RANGE)
            break;
        const double moved = length3(step);
        for (size_t c = 0; c < search->count; c++)
            search->contacts[c].distance -= moved;
        bound = weighing.nearest + moved + finest;
        if (slope < ONE_SIDED / 2)
            softness = fmax(softness / 2, finest);
    }
    ball->radius = radius;
    return isfinite(radius);
}
