#include "physics/buckling_problem.h"

#include "codelets/bloch/stress_stiffness.h"
#include "physics/bloch_operator.h"
#include "physics/matrix.h"

static int find_stretch(struct prestress *prestress, const struct local_load *load)
{
    struct stress_survey survey;
    int status = stress_survey_create(&survey, prestress->cell, &prestress->grid, false);
    if (status == STARCELL_OK)
        status = submit_stress_survey(&survey, LOCAL_SOLID_STRETCH, load);
    if (status == STARCELL_OK)
        status = stress_survey_largest(&survey, NO_PHASE, &prestress->stretch);
    stress_survey_destroy(&survey);
    return status;
}

/* A void that stands for empty space gets no stress, since it would buckle first. */
static int assemble(const struct prestress *prestress, const struct local_load *load)
{
    const double stiffest_empty_void = 1e-3;
    struct material unit = *prestress->cell->material;
    struct solved_cell cell = *prestress->cell;
    struct field *stress = NULL;
    unit.young_modulus = 1;
    cell.material = &unit;
    TRY(field_create_like(&stress, cell.input, TENSOR_COMPONENTS, PRECISION_SINGLE));
    int status = submit_local_field(stress, &cell,
                                    unit.void_ratio > stiffest_empty_void ? LOCAL_STRESS : LOCAL_SOLID_STRESS, load);
    if (status == STARCELL_OK)
        status = submit_stencil_assembly(prestress->stencil, stress, unit.dim,
                                         cell_element(cell.cells[ELASTICITY])->grid.spacing);
    field_destroy(stress);
    return status;
}

int prestress_create(struct prestress *prestress, const struct solved_cell *cell, const struct grid *grid,
                     const struct voigt_matrix *stiffness, const double stress[MAX_STRAINS])
{
    const double unit = cell->material->young_modulus;
    *prestress = (struct prestress){.cell = cell, .grid = *grid, .stiffness = matrix_scaled(1 / unit, stiffness)};
    for (int a = 0; a < strain_count(grid->dim); a++)
        prestress->size = hypot(prestress->size, stress[a] / unit);
    for (int a = 0; a < strain_count(grid->dim); a++)
        prestress->stress[a] = stress[a] / unit / prestress->size;
    const struct local_load load = load_of_stress(grid->dim, &prestress->stiffness, prestress->stress);
    TRY(find_stretch(prestress, &load));
    TRY(field_create_like(&prestress->stencil, cell->input, neighbour_count(grid->dim), PRECISION_SINGLE));
    return assemble(prestress, &load);
}

void prestress_destroy(struct prestress *prestress)
{
    field_destroy(prestress->stencil);
}

static int multiply(struct level_vector k, struct level_vector g, struct level_vector x, void *closure)
{
    const struct wave_problem *problem = closure;
    TRY(submit_bloch_product(k, problem->matrix, x));
    return submit_stress_stiffness(g, problem->prestress->stencil, &problem->wave, x);
}

int wave_problem_create(struct wave_problem *problem, const struct prestress *prestress, const double phases[3])
{
    const struct field *scale = prestress->cell->scales[ELASTICITY];
    *problem = (struct wave_problem){.prestress = prestress, .wave = bloch_wave_of(prestress->grid.dim, phases)};
    TRY(bloch_operator_create(&problem->matrix, cell_element(prestress->cell->cells[ELASTICITY]), scale,
                              &problem->wave));
    TRY(multigrid_create(&problem->multigrid, problem->matrix, COARSEN_PLAIN));
    TRY(lobpcg_create(&problem->lobpcg, &(struct pencil){problem->multigrid, multiply, problem}));
    TRY(submit_multigrid_setup(problem->multigrid));
    /* Random forces move the soft modes most, and favour no symmetry. */
    const struct level_vector forces = lobpcg_start_forces(problem->lobpcg);
    TRY(submit_random_forces(forces.nodes, scale, 0));
    return forces.copies ? submit_random_forces(forces.copies, scale, 1) : STARCELL_OK;
}

void wave_problem_destroy(struct wave_problem *problem)
{
    lobpcg_destroy(problem->lobpcg);
    multigrid_destroy(problem->multigrid);
    operator_destroy(problem->matrix);
}
