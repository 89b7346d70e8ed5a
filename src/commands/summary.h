/* The members that the reports of several commands share. */
#ifndef STARCELL_COMMANDS_SUMMARY_H
#define STARCELL_COMMANDS_SUMMARY_H

#include "commands/report.h"
#include "design/plan.h"
#include "geometry/measure.h"
#include "objective/misfit.h"
#include "physics/constants.h"
#include "runtime/context.h"

/* The clock and the traffic at some moment. */
struct meter {
    double seconds;
    struct traffic traffic;
};
struct meter meter_now(struct context *context);

/* Each returns a new JSON value, or NULL if memory runs out. */

json_t *summary_points(const struct grid *grid);
/* The leading `size` rows and columns. */
json_t *summary_matrix(int size, const struct voigt_matrix *matrix);
/* Like report_put, with the phase's label as the key. */
json_t *summary_put_by_label(json_t *object, const struct phase_material *phase, json_t *value);

/* The grid, the material and what computes. */
json_t *summary_setup(struct context *context, const struct plan *plan);
/* The stiffness, its constants, the conductivity if there is one, the volume fraction, and a part's uncertainty.
 * With phases also their shares, the bounds and any expansion. */
json_t *summary_cell(const struct material *material, const struct evaluation *evaluation);
/* An object with the one member `geometry`. */
json_t *summary_geometry(const struct geometry *geometry);
/* The universal anisotropy index. */
json_t *summary_anisotropy(const struct material *material, const struct evaluation *evaluation);
/* How the cell compares with the target: its errors in all and by constant, and what is maximised beside its bound. */
json_t *summary_comparison(const struct plan *plan, const struct evaluation *evaluation);
/* The objective and its parts, the mean stresses, the target and the comparison. */
json_t *summary_objective(const struct plan *plan, const struct misfit *misfit, const struct evaluation *evaluation);
/* The time and, summed over the ranks, the traffic since `start`. Call it after runtime_wait. Collective. */
json_t *summary_costs(struct context *context, struct meter start);
/* This rank's time and tasks per codelet, less those in `earlier`, which may be NULL. Call it after runtime_wait. */
json_t *summary_codelet_times(struct context *context, const json_t *earlier);

/* The stiffness without the modes that the error of the solves cannot tell from free ones, for the compliance. */
struct voigt_matrix summary_resolved_stiffness(const struct material *material, const struct evaluation *evaluation);
/* The expansion, with NAN for the strains that the cell does not fix because it gives way freely. */
struct voigt_matrix summary_resolved_expansion(const struct material *material, const struct evaluation *evaluation);

#endif
