/* Gathers what the HTML report shows. */
#include "commands/export.h"

#include "base/path.h"
#include "commands/cell_options.h"
#include "commands/checks.h"
#include "commands/judgement.h"
#include "io/export/page.h"
#include "io/result/recorded.h"
#include "objective/maximum.h"
#include "settings/control.h"
#include "settings/keys.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 42 + MAX_LOAD_CASES * MAX_STRAINS };

struct draft {
    const struct material *material; /* of the 0/1 cell */
    struct page page;
    struct page_row rows[MAX_ROWS];
    struct run_record record;
    struct widths widths; /* of a part, outside the masks */
    char *settings;
    char remark[640];
    struct words verdict;
};

/* The name is the symbol, followed by the axes that are not -1. */
static double *add_row(struct draft *draft, const char *symbol, int i, int j)
{
    struct page_row *row = &draft->rows[draft->page.row_count++];
    /* A precision of 0 prints nothing for 0. */
    (void)snprintf(row->name, sizeof row->name, "%s%.0d%.0d", symbol, i + 1, j + 1);
    return row->values;
}

static void set_tensor(struct page_tensor *tensor, int dim, const struct voigt_matrix *stiffness)
{
    tensor->present = true;
    tensor->has_moduli = matrix_is_complete(strain_count(dim), stiffness);
    tensor->stiffness = *stiffness;
    for (int plane = 0; plane < (dim == 3 ? PAGE_PLANES : 1); plane++)
        for (int d = 0; d < PAGE_DIRECTIONS; d++) {
            double direction[3] = {0};
            direction[plane == 2] = cos(2 * M_PI * d / PAGE_DIRECTIONS);
            direction[plane == 0 ? 1 : 2] = sin(2 * M_PI * d / PAGE_DIRECTIONS);
            tensor->young[plane][d] = young_modulus_along(dim, stiffness, direction);
        }
}

static void add_load_cases(struct draft *draft, const struct job *job, int column)
{
    const struct load_cases *cases = &job->plan.target.load_cases;
    const struct page_tensor *tensor = &draft->page.tensors[column];
    for (int c = 0; c < cases->count; c++) {
        const struct tensor stress = misfit_case_stress(job->misfit, c, &tensor->stiffness);
        char symbol[32];
        (void)snprintf(symbol, sizeof symbol, "case %d, stress ", c + 1);
        for (int a = 0; a < strain_count(job->grid.dim); a++) {
            int i, j;
            voigt_axes(job->grid.dim, a, &i, &j);
            add_row(draft, symbol, i, j)[column] =
                column == COLUMN_TARGET ? cases->at[c].stress[i][j] : (tensor->present ? stress.at[i][j] : NAN);
        }
    }
}

static void add_conductivity(struct draft *draft, const struct job *job, int column, const struct evaluation *cell)
{
    if (target_has_tensor(&job->plan.target, CONDUCTION))
        add_row(draft, "error of &kappa;, in %", -1, -1)[column] =
            column == COLUMN_TARGET ? NAN
                                    : 100 * target_tensor_error(&job->plan.target, CONDUCTION, &cell->conductivity);
    for (int i = 0; i < job->grid.dim; i++)
        for (int j = i; j < job->grid.dim; j++)
            add_row(draft, "&kappa;", i, j)[column] = cell->conductivity.at[i][j];
}

static void add_maximum(struct draft *draft, const struct maximum *maximum, int column, const struct evaluation *cell)
{
    const enum maximize quantity = maximum->quantity;
    add_row(draft, key_find("target.maximize")->choices[quantity], -1, -1)[column] = maximum_quantity(maximum, cell);
    if (!isnan(maximum_bound(maximum, 1)))
        add_row(draft, "Hashin-Shtrikman bound", -1, -1)[column] = maximum_bound(maximum, cell->volume_fraction);
}

static double worst_percent(const struct target *target, const struct evaluation *cell)
{
    const struct compared_constant worst = target_worst_modulus(target, cell->tensors);
    return worst.name[0] && !isnan(cell->volume_fraction) ? 100 * worst.error : NAN;
}

static void add_composite(struct draft *draft, int column, const struct evaluation *cell)
{
    const struct material *material = draft->material;
    const struct mixture_bounds bounds = phases_bounds(material, &cell->shares);
    const struct isotropic_moduli moduli = material_from_stiffness(material, &cell->stiffness);
    const struct voigt_matrix expansion = summary_resolved_expansion(material, cell);
    const struct {
        const char *name;
        double value;
    } rows[] = {
        {"Reuss bound on K", bounds.reuss.bulk},  {"K", moduli.bulk},       {"Voigt bound on K", bounds.voigt.bulk},
        {"Reuss bound on G", bounds.reuss.shear}, {"mean G", moduli.shear}, {"Voigt bound on G", bounds.voigt.shear}};
    for (size_t r = 0; r < sizeof rows / sizeof rows[0]; r++)
        add_row(draft, rows[r].name, -1, -1)[column] = column == COLUMN_SOLID ? rows[r].value : NAN;
    for (int i = 0; i < material->dim && material_expands(material); i++)
        for (int j = i; j < material->dim; j++)
            add_row(draft, "&alpha;", i, j)[column] = column == COLUMN_SOLID ? expansion.at[i][j] : NAN;
}

/* Each column writes the same rows. What a cell lacks is NAN. */
static void fill_column(struct draft *draft, const struct job *job, int column, const struct evaluation *cell)
{
    const int dim = job->grid.dim;
    const struct voigt_matrix resolved = summary_resolved_stiffness(draft->material, cell);
    const struct engineering_constants constants = engineering_constants(dim, &resolved);
    draft->page.row_count = 0;
    add_row(draft, "volume fraction", -1, -1)[column] = cell->volume_fraction;
    if (job->plan.target.maximum.quantity != MAXIMIZE_NOTHING)
        add_maximum(draft, &job->plan.target.maximum, column, cell);
    if (draft->page.tensors[COLUMN_TARGET].present)
        add_row(draft, "error of C, in %", -1, -1)[column] =
            column == COLUMN_TARGET ? NAN : 100 * target_tensor_error(&job->plan.target, ELASTICITY, &cell->stiffness);
    if (draft->page.tensors[COLUMN_TARGET].present)
        add_row(draft, "error of the worst modulus, in %", -1, -1)[column] =
            column == COLUMN_TARGET ? NAN : worst_percent(&job->plan.target, cell);
    for (int i = 0; i < dim; i++)
        add_row(draft, "E", i, -1)[column] = constants.young[i];
    for (int i = 0; i < dim; i++)
        for (int j = i + 1; j < dim; j++)
            add_row(draft, "G", i, j)[column] = constants.shear[i][j];
    for (int i = 0; i < dim; i++)
        for (int j = i + 1; j < dim; j++)
            add_row(draft, "&nu;", i, j)[column] = constants.poisson[i][j];
    add_row(draft, "anisotropy index", -1, -1)[column] = anisotropy_index(dim, &resolved);
    if (!isnan(draft->material->conductivity))
        add_conductivity(draft, job, column, cell);
    if (draft->material->phases)
        add_composite(draft, column, cell);
    if (job->misfit)
        add_load_cases(draft, job, column);
}

static double *add_part_row(struct draft *draft, const char *name, double value)
{
    double *values = add_row(draft, name, -1, -1);
    for (int column = 0; column < PAGE_COLUMNS; column++)
        values[column] = column == COLUMN_SOLID ? value : NAN;
    return values;
}

static void add_part(struct draft *draft, const struct plan *plan, const struct conversion *conversion)
{
    const struct geometry *geometry = &conversion->geometry;
    add_part_row(draft, "uncertainty, in %", 100 * conversion->solid.uncertainty);
    add_part_row(draft, "thinnest wall", geometry->widths.wall)[COLUMN_TARGET] = plan->feature.minimum;
    add_part_row(draft, "narrowest gap", geometry->widths.gap)[COLUMN_TARGET] = plan->feature.minimum_gap;
    if (geometry->dim == 3)
        add_part_row(draft, "pore throat", geometry->pore_throat);
    add_part_row(draft, geometry->dim == 3 ? "surface area" : "outline length", geometry->surface_area);
    add_part_row(draft, "pieces", (double)geometry->pieces);
    add_part_row(draft, geometry->dim == 3 ? "closed cavities" : "holes", (double)geometry->cavities);
}

static bool has_target(const struct job *job)
{
    return design_is_result(job->source) || (settings_chosen(&job->settings, "target") && !job->plan.material.phases);
}

/* A design that is its own 0/1 cell needs no second column. */
static bool differs_from_solid(const struct job *job, const struct conversion *conversion)
{
    return conversion->has_grey && !(tensor_error(strain_count(job->grid.dim), &conversion->grey.stiffness,
                                                  &conversion->solid.stiffness) < 1e-9);
}

static int fill_numbers(struct draft *draft, struct job *job, const struct conversion *conversion)
{
    const struct evaluation absent = {.volume_fraction = NAN, .tensors = {free_tensor(), free_tensor()}};
    struct evaluation target = absent;
    if (has_target(job)) {
        TRY(job_check_target(job));
        if (interval_is_point(job->plan.constraints.volume_fraction))
            target.volume_fraction = job->plan.constraints.volume_fraction.low;
        target.stiffness = job->plan.target.tensor[ELASTICITY];
        target.conductivity = job->plan.target.tensor[CONDUCTION];
    }
    const struct evaluation *cells[PAGE_COLUMNS] = {
        [COLUMN_TARGET] = &target,
        [COLUMN_DESIGN] = differs_from_solid(job, conversion) ? &conversion->grey : &absent,
        [COLUMN_SOLID] = &conversion->solid};
    for (int column = 0; column < PAGE_COLUMNS; column++)
        if (!isnan(largest_given_entry(strain_count(job->grid.dim), &cells[column]->stiffness)))
            set_tensor(&draft->page.tensors[column], job->grid.dim, &cells[column]->stiffness);
    for (int column = 0; column < PAGE_COLUMNS; column++)
        fill_column(draft, job, column, cells[column]);
    if (job_has_part(job))
        add_part(draft, &job->plan, conversion);
    return STARCELL_OK;
}

/* The job's lengths over those in its result. */
static double length_scale(const struct job *job)
{
    return job->grid.length[0] / design_grid(job->source)->length[0] / (job->request->options[OPTION_MIRROR] ? 2 : 1);
}

/* The run's own limits hold unless the user gives others. They are no settings of the job, whose grid need not suit
 * them. The masks' files may be gone, so the widths outside them come from the result too. */
static int take_recorded_limits(struct draft *draft, struct job *job)
{
    const struct settings *given = &job->request->values;
    struct feature_options *feature = &job->plan.feature;
    struct recorded_limits limits;
    if (!job_has_part(job) || !draft->record.control || job->request->options[OPTION_INVERT])
        return STARCELL_OK;
    TRY(recorded_limits(draft->record.control, &limits));
    const double scale = length_scale(job), voxel = scale * grid_largest_spacing(design_grid(job->source));
    if (!settings_given(given, "constraints.minimum_feature"))
        feature->minimum = scale * limits.minimum_feature;
    if (!settings_given(given, "constraints.minimum_gap"))
        feature->minimum_gap = isnan(limits.minimum_gap) ? feature->minimum : scale * limits.minimum_gap;
    if (!settings_given(given, "constraints.open_pores"))
        job->plan.constraints.open_pores = limits.open_pores;
    if (limits.has_masks && draft->record.widths[0] > 0)
        draft->widths = (struct widths){voxel * draft->record.widths[0], voxel * draft->record.widths[1]};
    return STARCELL_OK;
}

static void judge(struct draft *draft, const struct job *job, const struct conversion *conversion)
{
    const struct geometry *geometry = &conversion->geometry;
    struct judged cell = {.is_part = job_has_part(job), .evaluation = &conversion->solid};
    if (cell.is_part) {
        cell.widths = draft->widths;
        struct part_score score = {.widths = cell.widths, .pieces = geometry->pieces, .cavities = geometry->cavities};
        memcpy(score.percolates, geometry->percolates, sizeof score.percolates);
        cell.flaw = score_flaw(&score, &job->plan, &conversion->solid);
    } else {
        cell.pieces = geometry->pieces;
    }
    draft->verdict = judgement_verdict(job, &cell, &draft->page.verdict_holds);
    draft->page.verdict = draft->verdict.text;
    draft->page.is_unconverged = design_is_result(job->source) && !draft->record.converged;
}

static void describe_cell(struct draft *draft, const struct job *job, const struct conversion *conversion)
{
    const struct material *material = draft->material;
    const int *repeat = conversion->block.repeat;
    char matter[64] = "The table of phases has its materials",
         solid[64] = "The part is the solid within a smooth surface";
    if (material->phases)
        (void)snprintf(solid, sizeof solid, "Empty phases are left out of the picture");
    else
        (void)snprintf(matter, sizeof matter, "The solid has E = %g and nu = %g", material->young_modulus,
                       material->poisson_ratio);
    if (!material->phases && !job_has_part(job))
        (void)snprintf(solid, sizeof solid, "The 0/1 cell is the voxels %s %g",
                       job->request->options[OPTION_INVERT] ? "up to" : "above", cell_threshold(job));
    char origin[128] = "";
    if (design_family(job->source))
        (void)snprintf(origin, sizeof origin, " from a family, at %s = %.7g", design_family(job->source)->key,
                       family_value(job));
    (void)snprintf(
        draft->remark, sizeof draft->remark,
        "A periodic cell of %s voxels%s, shown %s times. %s%s. %s, with a void ratio of %g. Written by starcell %s.",
        grid_name(&job->grid).text, origin,
        grid_name(&(struct grid){job->grid.dim, {repeat[0], repeat[1], repeat[2]}, {0}, false}).text, matter,
        job->grid.dim == 3                ? ""
        : material->plane == PLANE_STRESS ? ", and all constants are for plane stress"
                                          : ", and all constants are for plane strain",
        solid, material->void_ratio, starcell_version());
}

static int write_draft(struct draft *draft, struct job *job, const struct conversion *conversion)
{
    struct page *page = &draft->page;
    page->is_part = job_has_part(job);
    page->phases = draft->material->phases;
    page->shares = &conversion->solid.shares;
    describe_cell(draft, job, conversion);
    draft->widths = conversion->geometry.widths;
    TRY(design_run_record(job->source, &draft->record));
    TRY(take_recorded_limits(draft, job));
    TRY(fill_numbers(draft, job, conversion));
    if (has_target(job))
        judge(draft, job, conversion);
    const bool as_recorded = draft->record.control && !job->request->control && !job->request->assignments;
    if (!as_recorded)
        TRY(control_format(&job->settings, &draft->settings));
    page->paint = export_paint(conversion);
    page->legend = conversion->legend;
    TRY(picture_draw(&page->picture, &conversion->block, page->paint));
    page->name = path_base_name(conversion->design);
    page->remark = draft->remark;
    page->settings = as_recorded ? draft->record.control : draft->settings;
    page->block = &conversion->block;
    page->rows = draft->rows;
    page->objectives = draft->record.objectives;
    page->step_count = draft->record.step_count;
    return page_write(conversion->output, page);
}

int export_page(struct job *job, const struct conversion *conversion, starcell_report *report)
{
    struct draft *draft = calloc(1, sizeof *draft);
    if (!draft)
        return fail_memory();
    draft->material = &conversion->material;
    draft->page.strength = json_object_get(report->members, "strength");
    int status = write_draft(draft, job, conversion);
    if (status == STARCELL_OK)
        status = report_add(report, json_pack("{ss?}", "verdict", draft->page.verdict));
    free(draft->page.picture.bytes);
    free(draft->record.control);
    free(draft->record.objectives);
    free(draft->settings);
    free(draft);
    return status;
}
