#include "physics/law.h"

#include <stdbool.h>

/* Load case a is the basis strain that is 1 in Voigt entry a, with engineering shear. */
static struct linear_law elasticity(int dim, double nu, bool plane_stress)
{
    const double lambda = nu / ((1 + nu) * (plane_stress ? 1 - nu : 1 - 2 * nu)), mu = 1 / (2 * (1 + nu));
    struct linear_law law = {.divergence = lambda, .transposed = mu, .gradient = mu, .load_cases = strain_count(dim)};
    for (int a = 0; a < law.load_cases; a++) {
        int i = 0, j = 0;
        voigt_axes(dim, a, &i, &j);
        law.mean_gradient[a][i][j] += 0.5;
        law.mean_gradient[a][j][i] += 0.5;
    }
    return law;
}

/* Component i is a temperature of its own, under a unit gradient along axis i, so that one solve serves all axes. */
static struct linear_law conduction(int dim)
{
    struct linear_law law = {.gradient = 1, .load_cases = 1};
    for (int axis = 0; axis < dim; axis++)
        law.mean_gradient[0][axis][axis] = 1;
    return law;
}

struct linear_law linear_law_of(enum voxel_law law, int dim, double poisson_ratio)
{
    return law == LAW_CONDUCTION ? conduction(dim) : elasticity(dim, poisson_ratio, law == LAW_PLANE_STRESS);
}
