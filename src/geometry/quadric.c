#include "geometry/quadric.h"

#include "geometry/mesh.h"

#include <math.h>

static void multiply(const double diagonal[3], const double across[3], const double x[3], double product[3])
{
    product[0] = diagonal[0] * x[0] + across[2] * x[1] + across[1] * x[2];
    product[1] = across[2] * x[0] + diagonal[1] * x[1] + across[0] * x[2];
    product[2] = across[1] * x[0] + across[0] * x[1] + diagonal[2] * x[2];
}

void quadric_add_triangle(struct quadric *sum, const double normal[3], const double corner[3])
{
    const double weight = 0.5 / sqrt(dot3(normal, normal)), offset = dot3(normal, corner);
    for (int i = 0; i < 3; i++) {
        sum->diagonal[i] += weight * normal[i] * normal[i];
        sum->across[i] += weight * normal[(i + 1) % 3] * normal[(i + 2) % 3];
        sum->b[i] += weight * offset * normal[i];
    }
    sum->c += weight * offset * offset;
}

void quadric_add(struct quadric *sum, const struct quadric *term, const double origin[3])
{
    double product[3];
    multiply(term->diagonal, term->across, origin, product);
    for (int i = 0; i < 3; i++) {
        sum->diagonal[i] += term->diagonal[i];
        sum->across[i] += term->across[i];
        sum->b[i] += term->b[i] - product[i];
    }
    sum->c += dot3(origin, product) - 2 * dot3(term->b, origin) + term->c;
}

double quadric_value(const struct quadric *quadric, const double x[3])
{
    double product[3];
    multiply(quadric->diagonal, quadric->across, x, product);
    return dot3(x, product) - 2 * dot3(quadric->b, x) + quadric->c;
}

/* One damped Newton step with a Lagrange multiplier. */
void quadric_minimize(const struct quadric *quadric, unsigned axes, const struct flat *flat, double x[3])
{
    const double damping = 1e-3 * quadric_area(quadric) + 1e-12;
    double d[3], a[3], slope[3], pull[3];
    multiply(quadric->diagonal, quadric->across, x, slope);
    for (int i = 0; i < 3; i++) {
        d[i] = quadric->diagonal[i] + damping;
        a[i] = (axes | 1U << i) == 7 ? quadric->across[i] : 0;
        slope[i] = axes >> i & 1 ? slope[i] - quadric->b[i] : 0;
        pull[i] = axes >> i & 1 ? flat->normal[i] : 0;
    }
    /* The adjugate of the damped A. */
    const double diagonal[3] = {d[1] * d[2] - a[0] * a[0], d[0] * d[2] - a[1] * a[1], d[0] * d[1] - a[2] * a[2]};
    const double across[3] = {a[1] * a[2] - a[0] * d[0], a[0] * a[2] - a[1] * d[1], a[0] * a[1] - a[2] * d[2]};
    const double inverse_determinant = 1 / (d[0] * diagonal[0] + a[2] * across[2] + a[1] * across[1]);
    double step[3], response[3];
    multiply(diagonal, across, slope, step);
    multiply(diagonal, across, pull, response);
    for (int i = 0; i < 3; i++)
        x[i] -= inverse_determinant * step[i];
    const double multiplier =
        dot3(pull, pull) > 1e-18 ? (flat->offset - dot3(flat->normal, x)) / dot3(pull, response) : 0;
    for (int i = 0; i < 3; i++)
        x[i] += multiplier * response[i];
}
