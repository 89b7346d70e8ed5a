#include "geometry/surround.h"

#include <math.h>

enum { FEWEST_LINES = 12, CORNERS = 4 };

/* The share of the phase that may lie outside the sample, as noise. */
static const double SPECKS = 0.002;

static double layer_sum(const struct silhouette *silhouette, int axis, int layer)
{
    double sum = 0;
    for (int other = 0; other < silhouette->n[!axis]; other++)
        sum += silhouette->shares[axis ? other * silhouette->n[1] + layer : layer * silhouette->n[1] + other];
    return sum;
}

/* The layers from one side that hold only specks. */
static int margin(const struct silhouette *silhouette, int axis, int side, double total)
{
    const int n = silhouette->n[axis];
    int layers = 0;
    for (double sum = 0; layers < n; layers++) {
        sum += layer_sum(silhouette, axis, side ? n - 1 - layers : layers);
        if (sum > SPECKS * total)
            break;
    }
    return layers;
}

struct mean {
    double sum, count;
};

static void add(struct mean *mean, double value)
{
    mean->sum += value;
    mean->count++;
}

/* Around the ellipse that fits a bounding box: within it, and towards each corner on its rim and beyond it. */
struct rings {
    struct mean core, inside, rim[CORNERS], beyond[CORNERS];
};

static struct rings measure_rings(const struct silhouette *silhouette, const double centre[2], const double radius[2])
{
    struct rings rings = {0};
    for (int i = 0; i < silhouette->n[0]; i++)
        for (int j = 0; j < silhouette->n[1]; j++) {
            const double u = (i + 0.5 - centre[0]) / radius[0], v = (j + 0.5 - centre[1]) / radius[1], r = hypot(u, v);
            const double share = silhouette->shares[i * silhouette->n[1] + j];
            const int corner = (u > 0) + 2 * (v > 0);
            if (r < 0.4)
                add(&rings.core, share);
            if (r < 1)
                add(&rings.inside, share);
            if (r > 0.85 && r < 1 && fmin(fabs(u), fabs(v)) > 0.55)
                add(&rings.rim[corner], share);
            if (r > 1.08 && fmax(fabs(u), fabs(v)) < 1)
                add(&rings.beyond[corner], share);
        }
    return rings;
}

bool find_sample(const struct silhouette *silhouette, struct sample_outline *outline)
{
    const int *n = silhouette->n;
    double total = 0, centre[2], radius[2];
    for (int layer = 0; layer < n[0]; layer++)
        total += layer_sum(silhouette, 0, layer);
    bool is_clear = true;
    for (int axis = 0; axis < 2; axis++) {
        const int low = margin(silhouette, axis, 0, total), high = n[axis] - margin(silhouette, axis, 1, total);
        if (high - low < FEWEST_LINES)
            return false;
        /* The thin necks by which a lattice reaches its faces are more than that. */
        const double on_sides = layer_sum(silhouette, axis, 0) + layer_sum(silhouette, axis, n[axis] - 1);
        is_clear = is_clear && on_sides <= SPECKS / 4 * total;
        centre[axis] = (low + high) / 2.0;
        radius[axis] = (high - low) / 2.0;
    }
    /* A periodic cell with pores in its corners differs from a core: those pores reach into the rim. */
    const struct rings rings = measure_rings(silhouette, centre, radius);
    const double usual = rings.inside.sum / rings.inside.count;
    bool is_round = true, fills_box = true;
    for (int corner = 0; corner < CORNERS; corner++) {
        const struct mean *rim = &rings.rim[corner], *beyond = &rings.beyond[corner];
        is_round = is_round && rim->sum > usual / 3 * rim->count && beyond->sum < 0.04 * usual * beyond->count;
        fills_box = fills_box && beyond->sum > usual / 2 * beyond->count;
    }
    outline->is_round = is_round;
    outline->is_hollow = rings.core.sum < usual / 2 * rings.core.count;
    outline->is_dense = rings.core.sum == rings.core.count;
    const double scale = is_round ? M_SQRT1_2 : fills_box ? 1 : 0.5;
    for (int axis = 0; axis < 2; axis++)
        for (int side = 0; side < 2; side++)
            outline->inside[axis][side] = (centre[axis] + (side ? 1 : -1) * scale * (radius[axis] - 1)) / n[axis];
    return is_round || is_clear;
}
