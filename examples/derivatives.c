/* Evaluates a design, and compares the Hessian product with a difference of two gradients.
 *
 *     cc derivatives.c $(pkg-config --cflags --libs starcell) -lm -o derivatives
 *     ./derivatives                    or: mpirun -np 2 ./derivatives
 */
#include <math.h>
#include <starcell.h>
#include <stdio.h>
#include <stdlib.h>

enum { NX = 24, NY = 16 };

/* Each rank uses the start of these, for its own x-planes. */
static double design[NX * NY], direction[NX * NY], product[NX * NY], ahead[NX * NY], behind[NX * NY];

static void check(int status)
{
    if (status != STARCELL_OK) {
        fprintf(stderr, "%s\n", starcell_error_message());
        exit(EXIT_FAILURE);
    }
}

static starcell_problem *create_problem(void)
{
    char points[32];
    snprintf(points, sizeof points, "[%d, %d]", NX, NY);
    starcell_settings *settings = NULL;
    check(starcell_settings_create(&settings, NULL));
    check(starcell_settings_set(settings, "grid.nb_grid_pts", points));
    check(starcell_settings_set(settings, "regularization.weight", "0.1"));
    check(starcell_settings_set(settings, "inner_solver.tolerance", "1e-10"));

    starcell_problem *problem = NULL;
    check(starcell_problem_create(&problem, settings, STARCELL_USE_HESSIAN));
    starcell_settings_destroy(settings);
    return problem;
}

/* Sets a grid of soft spots, moved by `step` along the direction. */
static void set_design(starcell_problem *problem, double step)
{
    const double turn = 2 * acos(-1);
    int first = 0;
    int planes = 0;
    check(starcell_problem_planes(problem, &first, &planes));
    for (int i = 0; i < planes; i++) {
        for (int j = 0; j < NY; j++) {
            const double x = (double)(first + i) / NX;
            const double y = (double)j / NY;
            direction[i * NY + j] = cos(turn * (x + 2 * y));
            design[i * NY + j] = 0.5 + 0.2 * (cos(turn * x) + cos(turn * y)) + step * direction[i * NY + j];
        }
    }
    check(starcell_problem_set_design(problem, design, starcell_problem_size(problem)));
}

static void gradient_at(starcell_problem *problem, double step, double *gradient)
{
    set_design(problem, step);
    check(starcell_problem_evaluate(problem, 0, NULL));
    check(starcell_problem_gradient(problem, gradient, starcell_problem_size(problem)));
}

int main(void)
{
    starcell_problem *problem = create_problem();
    const size_t size = starcell_problem_size(problem);

    starcell_report *report = NULL;
    set_design(problem, 0);
    check(starcell_problem_evaluate(problem, 0, &report));
    if (starcell_rank() == 0)
        printf("objective %.8f, C11 %.8f\n", starcell_report_number(report, "objective"),
               starcell_report_number(report, "stiffness.0.0"));
    starcell_report_destroy(report);
    check(starcell_problem_hessian_product(problem, 0, direction, product, size));

    const double step = 1e-4;
    gradient_at(problem, step, ahead);
    gradient_at(problem, -step, behind);
    double error = 0;
    double norm = 0;
    for (size_t i = 0; i < size; i++) {
        error = hypot(error, product[i] - (ahead[i] - behind[i]) / (2 * step));
        norm = hypot(norm, product[i]);
    }
    printf("rank %d: |H y| = %.6g, and the difference of gradients departs from it by %.1e\n", starcell_rank(), norm,
           error);

    starcell_problem_destroy(problem);
    starcell_finalize();
    return error <= 1e-5 * norm ? EXIT_SUCCESS : EXIT_FAILURE;
}
