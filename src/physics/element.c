#include "physics/element.h"

#include <math.h>
#include <string.h>

typedef double real, scalar;
#include "codelets/operator/element.h"

enum { UNKNOWNS = MAX_CORNERS * MAX_COMPONENTS, SQUARINGS = 8 };

/* Corner or mode first, then component. */
typedef double element_vector[MAX_CORNERS][MAX_COMPONENTS];

/* The gradients of all modes' shape functions at one quadrature point, and the point's share of the volume. */
struct point {
    double share;
    element_vector gradient; /* [mode][axis] */
};

/* Turns gradients by corner, in a unit cube, into gradients by mode in the voxel. */
static void finish_point(struct point *point, const struct element *element)
{
    to_modes(point->gradient, element->grid.dim, element->grid.dim);
    for (int mode = 0; mode < 1 << element->grid.dim; mode++)
        for (int axis = 0; axis < element->grid.dim; axis++) {
            point->gradient[mode][axis] /= (1 << element->grid.dim) * element->grid.spacing[axis];
            for (int along = 0; along < element->grid.dim; along++)
                if (element->grid.points[along] == 1 && mode >> along & 1)
                    point->gradient[mode][axis] = 0;
        }
}

static double side(int corner, int axis)
{
    return corner >> axis & 1 ? 1 : -1;
}

static int gauss_points(struct point *points, int dim)
{
    for (int q = 0; q < 1 << dim; q++) {
        points[q] = (struct point){.share = 1.0 / (1 << dim)};
        for (int c = 0; c < 1 << dim; c++)
            for (int axis = 0; axis < dim; axis++) {
                double slope = side(c, axis);
                for (int other = 0; other < dim; other++)
                    slope *= other == axis ? 1 : (1 + side(c, other) * side(q, other) / sqrt(3)) / 2;
                points[q].gradient[c][axis] = slope;
            }
    }
    return 1 << dim;
}

/* Each corner of even order spans a simplex with its neighbours. In 3D the others span a fifth between them. */
static int simplex_points(struct point *points, int dim)
{
    struct point middle = {.share = 1.0 / 3};
    int count = 0;
    for (int c = 0; c < 1 << dim; c++) {
        struct point *point = mode_order(c) % 2 == 0 ? &points[count++] : &middle;
        if (point != &middle)
            *point = (struct point){.share = dim == 2 ? 1.0 / 2 : 1.0 / 6};
        for (int axis = 0; axis < dim; axis++) {
            point->gradient[c][axis] = point == &middle ? side(c, axis) / 2 : side(c, axis);
            if (point != &middle)
                point->gradient[c ^ 1 << axis][axis] = -side(c, axis);
        }
    }
    if (dim == 3)
        points[count++] = middle;
    return count;
}

static int quadrature_points(struct point points[MAX_CORNERS], const struct element *element)
{
    return element->type == ELEMENT_Q1 ? gauss_points(points, element->grid.dim)
                                       : simplex_points(points, element->grid.dim);
}

static double coupling_of(const struct element *element, const struct point *points, int count, int mode, int i,
                          int partner, int j)
{
    const struct linear_law *law = &element->law;
    double sum = 0;
    for (const struct point *point = points; point < points + count; point++) {
        const double *left = point->gradient[mode], *right = point->gradient[partner];
        double density = law->divergence * left[i] * right[j] + law->transposed * left[j] * right[i];
        for (int axis = 0; axis < element->grid.dim && i == j; axis++)
            density += law->gradient * left[axis] * right[axis];
        sum += point->share * density;
    }
    for (int axis = 0; axis < element->grid.dim; axis++)
        sum *= element->grid.spacing[axis];
    return sum;
}

/* The forces on the corners, for these modes. */
static void corner_forces(element_vector forces, const struct element_matrix *matrix, element_vector modes)
{
    memset(forces, 0, sizeof(element_vector));
    if (matrix->dim == 3)
        element_forces(forces, matrix->coupling, modes, 3, true);
    else
        element_forces(forces, matrix->coupling, modes, 2, true);
    to_corners(forces, matrix->dim, matrix->dim);
}

static void apply(element_vector forces, const struct element_matrix *matrix, element_vector corners)
{
    element_vector modes;
    memcpy(modes, corners, sizeof modes);
    to_modes(modes, matrix->dim, matrix->dim);
    corner_forces(forces, matrix, modes);
}

/* The forces on the corners when component i of one corner is 1. */
static void element_column(element_vector column, const struct element_matrix *matrix, int corner, int i)
{
    element_vector unit = {{0}};
    unit[corner][i] = 1;
    apply(column, matrix, unit);
}

void element_by_corners(float *rows, size_t stride, const struct element_matrix *matrix)
{
    const int dim = matrix->dim;
    for (int k = 0; k < dim << dim; k++) {
        element_vector column;
        element_column(column, matrix, k / dim, k % dim);
        for (int j = 0; j < dim << dim; j++)
            rows[(size_t)k * stride + (size_t)j] = (float)column[j / dim][j % dim];
    }
}

struct element_diagonal element_diagonal_of(const struct element_matrix *matrix)
{
    const int dim = matrix->dim, corners = 1 << dim;
    double total = 0;
    struct element_diagonal diagonal = {0};
    for (int c = 0; c < corners; c++)
        for (int i = 0; i < dim; i++) {
            element_vector forces;
            element_column(forces, matrix, c, i);
            diagonal.corner[c] += forces[c][i];
            diagonal.component[i] += forces[c][i] / corners;
            total += forces[c][i];
        }
    for (int c = 0; c < corners && total > 0; c++)
        diagonal.corner[c] *= corners / total;
    return diagonal;
}

typedef double dense_matrix[UNKNOWNS][UNKNOWNS];

/* D^-1/2 K0 D^-1/2 */
static void scale_matrix(dense_matrix scaled, const struct element_diagonal *diagonal,
                         const struct element_matrix *matrix)
{
    const int dim = matrix->dim;
    for (int k = 0; k < dim << dim; k++) {
        element_vector unit = {{0}}, forces;
        unit[k / dim][k % dim] = 1 / sqrt(diagonal->corner[k / dim] * diagonal->component[k % dim]);
        apply(forces, matrix, unit);
        for (int j = 0; j < dim << dim; j++)
            scaled[k][j] = forces[j / dim][j % dim] / sqrt(diagonal->corner[j / dim] * diagonal->component[j % dim]);
    }
}

/* The k-th root of the trace of a matrix's k-th power falls towards its largest eigenvalue. An estimate from below, as
 * by power iteration, could make the smoother diverge. */
double element_eigenvalue_bound(const struct element_matrix *matrix, const struct element_diagonal *diagonal)
{
    dense_matrix power = {{0}};
    scale_matrix(power, diagonal, matrix);
    double bound = 1;
    for (int squarings = 0; squarings <= SQUARINGS; squarings++) {
        dense_matrix square = {{0}};
        double trace = 0;
        for (int i = 0; i < UNKNOWNS; i++)
            trace += power[i][i];
        bound *= pow(trace, ldexp(1, -squarings));
        for (int i = 0; i < UNKNOWNS; i++)
            for (int k = 0; k < UNKNOWNS; k++) {
                const double factor = power[i][k] / (trace * trace);
                for (int j = 0; j < UNKNOWNS; j++)
                    square[i][j] += factor * power[k][j];
            }
        memcpy(power, square, sizeof square);
    }
    return bound;
}

struct element_matrix element_matrix_of(const struct element *element)
{
    const int dim = element->grid.dim;
    struct point points[MAX_CORNERS];
    const int count = quadrature_points(points, element);
    for (int q = 0; q < count; q++)
        finish_point(&points[q], element);
    struct element_matrix matrix = {.dim = dim, .type = element->type};
    for (int mode = 1; mode < 1 << dim; mode++)
        for (int term = 0; term < 2 * dim * dim; term++) {
            const int i = term / (2 * dim), j = term / 2 % dim, k = coupling_index(mode, i, j, term % 2);
            const int partner = coupled_mode(dim, element->type == ELEMENT_P1, mode, i, j, term % 2);
            matrix.coupling[k] = partner ? coupling_of(element, points, count, mode, i, partner, j) : 0;
            matrix.coupling_single[k] = (float)matrix.coupling[k];
        }
    return matrix;
}

struct element_matrix element_dilatation_of(const struct element *element)
{
    return element_matrix_of(&(struct element){element->grid, element->type, {.divergence = 1}, 0});
}

static struct element with_dilatation(struct element element, double ratio)
{
    element.law.divergence += ratio;
    element.most_dilatation = 0;
    return element;
}

struct element element_with_one_term(const struct element *element)
{
    const struct linear_law *law = &element->law;
    const double bulk = law->divergence + (law->transposed + law->gradient) / element->grid.dim;
    return with_dilatation(*element, bulk * (sqrt(1 + element->most_dilatation / bulk) - 1));
}

/* The largest eigenvalue is convex in the ratio of the coefficients, so it stays below its chord. */
double element_dilatation_weight(const struct element *element, const struct element_diagonal *diagonal)
{
    const struct element extreme = with_dilatation(*element, element->most_dilatation);
    const struct element_matrix least = element_matrix_of(element), most = element_matrix_of(&extreme);
    const double growth = element_eigenvalue_bound(&most, diagonal) / element_eigenvalue_bound(&least, diagonal);
    return fmax(0, growth - 1) / element->most_dilatation;
}

struct affine_modes element_basis_strain(const struct element *element, int a)
{
    struct affine_modes strain = {{{0}}};
    const int dim = element->grid.dim;
    const double edges = 1 << (dim - 1); /* along one axis; the mode sums their differences */
    for (int axis = 0; axis < dim; axis++)
        for (int i = 0; i < dim; i++)
            strain.at[axis][i] = edges * element->grid.spacing[axis] * element->law.mean_gradient[a][axis][i];
    return strain;
}

void element_mean_gradients(const struct element *element, double gradients[MAX_CORNERS][3])
{
    struct point points[MAX_CORNERS];
    const int count = quadrature_points(points, element);
    memset(gradients, 0, sizeof(element_vector));
    for (const struct point *point = points; point < points + count; point++)
        for (int c = 0; c < 1 << element->grid.dim; c++)
            for (int axis = 0; axis < element->grid.dim; axis++)
                gradients[c][axis] += point->share * point->gradient[c][axis] / element->grid.spacing[axis];
}

double element_energy(const struct element_matrix *matrix, const struct affine_modes *strain)
{
    element_vector modes = {{0}}, forces;
    add_affine(modes, strain->at, matrix->dim);
    corner_forces(forces, matrix, modes);
    double energy = 0;
    for (int c = 0; c < 1 << matrix->dim; c++)
        for (int axis = 0; axis < matrix->dim; axis++)
            for (int i = 0; i < matrix->dim; i++)
                energy += forces[c][i] * side(c, axis) * strain->at[axis][i] / (1 << matrix->dim);
    return energy;
}

double element_load(const struct element_matrix *matrix, const struct affine_modes *strain)
{
    element_vector modes = {{0}}, forces;
    add_affine(modes, strain->at, matrix->dim);
    corner_forces(forces, matrix, modes);
    double squares = 0;
    for (int c = 0; c < MAX_CORNERS; c++)
        for (int i = 0; i < MAX_COMPONENTS; i++)
            squares += forces[c][i] * forces[c][i];
    return sqrt(squares);
}
