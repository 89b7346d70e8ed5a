#include "commands/summary.h"

#include "base/clock.h"
#include "objective/maximum.h"
#include "physics/matrix.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/codelet.h"
#include "settings/key_json.h"

#include <math.h>
#include <stdio.h>

struct meter meter_now(struct context *context)
{
    return (struct meter){clock_seconds(), context_traffic(context)};
}

json_t *summary_points(const struct grid *grid)
{
    json_t *points = json_array();
    for (int axis = 0; axis < grid->dim; axis++)
        points = report_append(points, json_integer(grid->n[axis]));
    return points;
}

json_t *summary_matrix(int size, const struct voigt_matrix *matrix)
{
    json_t *rows = json_array();
    for (int a = 0; a < size; a++)
        rows = report_append(rows, report_reals(matrix->at[a], size));
    return rows;
}

static json_t *summary_moduli(struct isotropic_moduli moduli)
{
    return json_pack("{so so so so}", "K", report_real(moduli.bulk), "G", report_real(moduli.shear), "E",
                     report_real(moduli.young), "nu", report_real(moduli.poisson));
}

static json_t *material_members(const struct material *material)
{
    json_t *members = material->phases ? json_pack("{so sf}", "phases", phases_to_json(material->phases), "void_ratio",
                                                   material->void_ratio)
                                       : json_pack("{sf sf sf sf}", "young_modulus", material->young_modulus,
                                                   "poisson_ratio", material->poisson_ratio, "simp_exponent",
                                                   material->simp_exponent, "void_ratio", material->void_ratio);
    if (material->dim == 2)
        members = report_put(members, "plane", json_string(material->plane == PLANE_STRESS ? "stress" : "strain"));
    if (!isnan(material->conductivity) && !material->phases)
        members = report_put(members, "conductivity", json_real(material->conductivity));
    return members;
}

json_t *summary_setup(struct context *context, const struct plan *plan)
{
    json_t *compute = json_pack("{ss ss si si}", "device", context_has_gpu(context) ? "gpu" : "cpu", "precision",
                                plan->solver.precision == PRECISION_DOUBLE ? "double" : "single", "ranks",
                                ranks_count(context_ranks(context)), "cpu_workers", context_cpu_workers(context));
    return json_pack("{so so ss ss so so}", "grid", summary_points(&plan->grid), "lengths",
                     report_reals(plan->grid.length, plan->grid.dim), "element",
                     plan->solver.element == ELEMENT_Q1 ? "q1" : "p1", "density",
                     plan->space == DESIGN_NODAL ? "nodal" : "element", "material", material_members(&plan->material),
                     "compute", compute);
}

/* Adds a constant named by its symbol and axes, such as G12. `j` is -1 for a constant of one axis. */
static json_t *put_constant(json_t *constants, const char *symbol, int i, int j, double value)
{
    const char axes[] = {(char)('1' + i), (char)(j < 0 ? '\0' : '1' + j), '\0'};
    char name[8];
    (void)snprintf(name, sizeof name, "%s%s", symbol, axes);
    return report_put(constants, name, report_real(value));
}

static json_t *named_constants(int dim, const struct voigt_matrix *stiffness)
{
    const struct engineering_constants values = engineering_constants(dim, stiffness);
    json_t *constants = json_object();
    for (int i = 0; i < dim; i++)
        constants = put_constant(constants, "E", i, -1, values.young[i]);
    for (int i = 0; i < dim; i++)
        for (int j = i + 1; j < dim; j++)
            constants = put_constant(constants, "G", i, j, values.shear[i][j]);
    for (int i = 0; i < dim; i++)
        for (int j = 0; j < dim; j++)
            if (i != j)
                constants = put_constant(constants, "nu", i, j, values.poisson[i][j]);
    return constants;
}

struct voigt_matrix summary_resolved_stiffness(const struct material *material, const struct evaluation *evaluation)
{
    const double error = evaluation->least_resolved;
    if (is_resolved(material, error))
        return evaluation->stiffness;
    return matrix_without_soft_modes(strain_count(material->dim), &evaluation->stiffness,
                                     error * material->young_modulus);
}

static json_t *stiffness_members(const struct material *material, const struct voigt_matrix *stiffness,
                                 const struct voigt_matrix *resolved)
{
    const int dim = material->dim;
    struct isotropic_moduli moduli = material_from_stiffness(material, stiffness);
    if (isnan(material_from_stiffness(material, resolved).poisson))
        moduli.poisson = NAN;
    return json_pack("{so so so}", "stiffness", summary_matrix(strain_count(dim), stiffness), "constants",
                     named_constants(dim, resolved), "moduli", summary_moduli(moduli));
}

struct voigt_matrix summary_resolved_expansion(const struct material *material, const struct evaluation *evaluation)
{
    const int size = strain_count(material->dim);
    const struct voigt_matrix compliance = compliance_of(size, summary_resolved_stiffness(material, evaluation));
    struct voigt_matrix expansion = evaluation->expansion;
    for (int a = 0; a < size; a++) {
        int i, j;
        voigt_axes(material->dim, a, &i, &j);
        if (isnan(compliance.at[a][a]))
            expansion.at[i][j] = expansion.at[j][i] = NAN;
    }
    return expansion;
}

json_t *summary_put_by_label(json_t *object, const struct phase_material *phase, json_t *value)
{
    char label[32];
    (void)snprintf(label, sizeof label, "%.15g", phase->label + 0.0);
    return report_put(object, label, value);
}

static json_t *bound_members(struct isotropic_moduli bound)
{
    return json_pack("{so so}", "K", report_real(bound.bulk), "G", report_real(bound.shear));
}

static json_t *put_phases(json_t *cell, const struct material *material, const struct evaluation *evaluation)
{
    const struct voigt_matrix expansion = summary_resolved_expansion(material, evaluation);
    const struct mixture_bounds bounds = phases_bounds(material, &evaluation->shares);
    json_t *shares = json_object();
    for (int p = 0; p < material->phases->count; p++)
        shares = summary_put_by_label(shares, &material->phases->at[p], report_real(evaluation->shares.at[p]));
    if (material_expands(material))
        cell = report_put(cell, "thermal_expansion", summary_matrix(material->dim, &expansion));
    cell = report_put(cell, "bounds",
                      json_pack("{so so}", "voigt", bound_members(bounds.voigt), "reuss", bound_members(bounds.reuss)));
    return report_put(cell, "volume_fractions", shares);
}

json_t *summary_cell(const struct material *material, const struct evaluation *evaluation)
{
    const struct voigt_matrix resolved = summary_resolved_stiffness(material, evaluation);
    json_t *cell = stiffness_members(material, &evaluation->stiffness, &resolved);
    if (!isnan(material->conductivity))
        cell = report_put(cell, "conductivity", summary_matrix(material->dim, &evaluation->conductivity));
    if (material->phases)
        cell = put_phases(cell, material, evaluation);
    if (evaluation->uncertainty > 0)
        cell = report_put(cell, "uncertainty", report_real(evaluation->uncertainty));
    const struct solve_report *solves = &evaluation->solves;
    const bool omits_all = solves->omits_void && solves->moduli_error == 0;
    cell = report_put(cell, "solve_error", report_real(omits_all ? NAN : solves->moduli_error));
    cell = report_put(cell, "solve_error_omits_void", json_boolean(solves->omits_void));
    return report_put(cell, "volume_fraction", report_real(evaluation->volume_fraction));
}

json_t *summary_geometry(const struct geometry *geometry)
{
    json_t *members =
        json_pack("{so so so sI so sI}", "thinnest_wall", report_real(geometry->widths.wall), "narrowest_gap",
                  report_real(geometry->widths.gap), "surface_area", report_real(geometry->surface_area), "pieces",
                  (json_int_t)geometry->pieces, "percolates", report_flags(geometry->percolates, geometry->dim),
                  "cavities", (json_int_t)geometry->cavities);
    if (geometry->dim == 3)
        members = report_put(members, "pore_throat", report_real(geometry->pore_throat));
    return json_pack("{so}", "geometry", members);
}

json_t *summary_anisotropy(const struct material *material, const struct evaluation *evaluation)
{
    const struct voigt_matrix resolved = summary_resolved_stiffness(material, evaluation);
    return json_pack("{so}", "anisotropy", report_real(anisotropy_index(material->dim, &resolved)));
}

static json_t *tensor_rows(int dim, const double (*tensor)[3])
{
    json_t *rows = json_array();
    for (int i = 0; i < dim; i++)
        rows = report_append(rows, report_reals(tensor[i], dim));
    return rows;
}

static json_t *mean_stresses(int dim, const struct misfit *misfit, const struct voigt_matrix *stiffness)
{
    json_t *cases = json_array();
    for (int load_case = 0; load_case < misfit_case_count(misfit); load_case++) {
        const struct tensor stress = misfit_case_stress(misfit, load_case, stiffness);
        cases = report_append(cases, tensor_rows(dim, stress.at));
    }
    return cases;
}

static json_t *listed_stresses(const struct load_cases *given)
{
    json_t *cases = json_array();
    for (int load_case = 0; load_case < given->count; load_case++)
        cases = report_append(cases, tensor_rows(given->dim, given->at[load_case].stress));
    return cases;
}

static json_t *target_members(const struct plan *plan, const struct misfit *misfit)
{
    const struct target *target = &plan->target;
    const struct voigt_matrix *stiffness = &target->tensor[ELASTICITY];
    json_t *members = target_has_tensor(target, ELASTICITY)
                          ? report_put(stiffness_members(&plan->material, stiffness, stiffness), "mean_stress",
                                       mean_stresses(target->dim, misfit, stiffness))
                          : json_object();
    if (target->load_cases.count > 0)
        members = report_put(members, "mean_stress", listed_stresses(&target->load_cases));
    if (target_has_tensor(target, CONDUCTION))
        members = report_put(members, "conductivity", summary_matrix(target->dim, &target->tensor[CONDUCTION]));
    return members;
}

static json_t *constant_errors(const struct target *target, const struct evaluation *evaluation)
{
    struct compared_constant rows[MAX_COMPARED];
    const int count = target_compare(target, evaluation->tensors, rows);
    json_t *errors = json_object();
    for (const struct compared_constant *row = rows; row < rows + count; row++)
        errors =
            report_put(errors, row->name,
                       json_pack("{so so so sb}", "target", report_real(row->target), "value", report_real(row->value),
                                 "error", report_real(row->error), "absolute", row->absolute));
    return errors;
}

static json_t *worst_modulus(const struct target *target, const struct evaluation *evaluation)
{
    const struct compared_constant worst = target_worst_modulus(target, evaluation->tensors);
    return worst.name[0] ? json_pack("{ss so}", "name", worst.name, "error", report_real(worst.error)) : json_null();
}

static json_t *maximized(const struct plan *plan, const struct evaluation *evaluation)
{
    const struct maximum maximum = plan->target.maximum;
    const double value = maximum_quantity(&maximum, evaluation);
    const double bound = maximum_bound(&maximum, evaluation->volume_fraction);
    const struct maximum_conditions conditions = maximum_conditions(&maximum, evaluation->tensors);
    return json_pack("{ss so so so so so so sb}", "name", key_find("target.maximize")->choices[maximum.quantity],
                     "value", report_real(value), "bound", report_real(bound), "share_of_bound",
                     report_real(value / bound), "stiffness_floor",
                     report_real(maximum.quantity == MAXIMIZE_AUXETICITY ? maximum.floor : NAN), "spread",
                     report_real(conditions.spread), "poisson_ratio", report_real(conditions.poisson_ratio),
                     "conditions_met", conditions.met);
}

static json_t *put_comparison(json_t *members, const struct plan *plan, const struct evaluation *evaluation)
{
    members = report_put(members, "target_error", report_real(target_error(&plan->target, evaluation->tensors)));
    if (target_has_tensor(&plan->target, CONDUCTION))
        members = report_put(members, "conductivity_error",
                             report_real(target_tensor_error(&plan->target, CONDUCTION, &evaluation->conductivity)));
    if (plan->target.maximum.quantity != MAXIMIZE_NOTHING)
        members = report_put(members, "maximized", maximized(plan, evaluation));
    members = report_put(members, "worst_modulus", worst_modulus(&plan->target, evaluation));
    return report_put(members, "constant_errors", constant_errors(&plan->target, evaluation));
}

json_t *summary_comparison(const struct plan *plan, const struct evaluation *evaluation)
{
    return put_comparison(json_object(), plan, evaluation);
}

json_t *summary_objective(const struct plan *plan, const struct misfit *misfit, const struct evaluation *evaluation)
{
    json_t *members = json_pack(
        "{so so so so so}", "objective", report_real(evaluation->objective), "misfit", report_real(evaluation->misfit),
        "regularization", report_real(evaluation->regularization), "mean_stress",
        mean_stresses(plan->grid.dim, misfit, &evaluation->stiffness), "target", target_members(plan, misfit));
    return put_comparison(members, plan, evaluation);
}

json_t *summary_costs(struct context *context, struct meter start)
{
    const struct meter now = meter_now(context);
    double moved[] = {now.traffic.to_device_bytes - start.traffic.to_device_bytes,
                      now.traffic.to_host_bytes - start.traffic.to_host_bytes,
                      now.traffic.message_bytes - start.traffic.message_bytes,
                      now.traffic.messages - start.traffic.messages};
    ranks_add(context_ranks(context), moved, 4);
    return json_pack("{sf s{sI sI sI sI}}", "seconds", now.seconds - start.seconds, "transfers", "to_device_bytes",
                     (json_int_t)moved[0], "to_host_bytes", (json_int_t)moved[1], "message_bytes", (json_int_t)moved[2],
                     "messages", (json_int_t)moved[3]);
}

json_t *summary_codelet_times(struct context *context, const json_t *earlier)
{
    json_t *times = json_object();
    for (const struct codelet *codelet = codelet_list(); codelet; codelet = codelet->next) {
        const struct codelet_time total = context_codelet_time(context, codelet);
        const json_t *before = json_object_get(earlier, codelet->name);
        const json_int_t tasks = total.tasks - json_integer_value(json_object_get(before, "tasks"));
        const double seconds = total.seconds - json_real_value(json_object_get(before, "seconds"));
        if (tasks > 0)
            times = report_put(times, codelet->name, json_pack("{sf sI}", "seconds", seconds, "tasks", tasks));
    }
    return times;
}
