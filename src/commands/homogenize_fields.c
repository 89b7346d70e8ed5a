#include "commands/homogenize_fields.h"

#include "base/path.h"
#include "commands/checks.h"
#include "commands/strength_input.h"
#include "io/export/vti.h"
#include "runtime/field/transposed.h"
#include "runtime/machine/ranks.h"

#include <stdio.h>

int check_fields_path(const struct job *job, const char *design)
{
    const struct named_path output = {"--fields", job->request->options[OPTION_FIELDS]};
    const struct named_path inputs[] = {{"the design", design}, {"the control file", job->request->control}};
    if (output.path && !path_has_extension(output.path, ".vti"))
        return fail(STARCELL_ERR_ARGUMENT, "--fields is %s; it writes VTK image data, so the name must end in .vti",
                    output.path);
    return ranks_self(job->ranks) == 0 ? check_outputs(&output, 1, inputs, 2) : STARCELL_OK;
}

/* The density and the labels, three for each strain, two for warming, a heat flux for each axis, two for each mean
 * stress, and a buckling mode. */
enum { MOST_ARRAYS = 2 + 3 * MAX_LOAD_CASES + 2 + 3 + 2 * MAX_STRESSES + 1 };

struct content {
    enum local_quantity quantity;
    struct local_load load;
    bool shows_labels;
    bool is_mode; /* in place of the quantity */
};

struct contents {
    const struct voigt_matrix *stiffness;
    const struct strength *strength;
    int count;
    struct vti_array arrays[MOST_ARRAYS];
    struct content at[MOST_ARRAYS];
};

static void add_array(struct contents *contents, const char *name, const char *load_name, struct content content)
{
    struct vti_array *array = &contents->arrays[contents->count];
    (void)snprintf(array->name, sizeof array->name, "%s%s%s", name, *load_name ? "_" : "", load_name);
    array->components = content.is_mode ? 3 : local_components(content.quantity);
    contents->at[contents->count++] = content;
}

static void add_stresses(struct contents *contents, const char *load_name, struct local_load load)
{
    add_array(contents, "stress", load_name, (struct content){.quantity = LOCAL_STRESS, load});
    add_array(contents, "von_mises", load_name, (struct content){.quantity = LOCAL_VON_MISES, load});
}

/* The strains of target.load_cases, or else the unit strains. */
static void add_strains(struct contents *contents, const struct load_cases *listed, int dim)
{
    for (int index = 0; index < (listed->count > 0 ? listed->count : strain_count(dim)); index++) {
        struct local_load load = {.kind = LOAD_STRAIN};
        char name[16] = "";
        for (int a = 0; a < strain_count(dim); a++) {
            int i, j;
            voigt_axes(dim, a, &i, &j);
            load.strain[a] = listed->count > 0 ? (i == j ? 1 : 2) * listed->at[index].strain[i][j] : a == index;
            if (a == index)
                (void)snprintf(name, sizeof name, "%c%c", '1' + i, '1' + j);
        }
        if (listed->count > 0)
            (void)snprintf(name, sizeof name, "case%d", index + 1);
        add_array(contents, "strain", name, (struct content){.quantity = LOCAL_STRAIN, load});
        add_stresses(contents, name, load);
    }
}

static void add_loads(struct contents *contents, const struct loading *loading, int dim)
{
    for (int index = 0; index < loading->stresses.count; index++) {
        const struct local_load load = load_of_stress(dim, contents->stiffness, loading->stresses.at[index]);
        char name[16];
        (void)snprintf(name, sizeof name, "load%d", index + 1);
        add_array(contents, "stress", name, (struct content){.quantity = LOCAL_STRESS, load});
        add_array(contents, "von_mises", name, (struct content){.quantity = LOCAL_SOLID_VON_MISES, load});
    }
    if (loading->buckling && strength_worst_buckling(contents->strength) >= 0)
        add_array(contents, "buckling_mode", "", (struct content){.quantity = LOCAL_STRAIN, .is_mode = true});
}

static void list_contents(struct contents *contents, const struct job *job, const struct solved_cell *solved)
{
    /* The first is the one that a reader takes for the cell. */
    if (solved->material->phases)
        add_array(contents, "label", "", (struct content){.quantity = LOCAL_COPY, .shows_labels = true});
    add_array(contents, "density", "", (struct content){.quantity = LOCAL_COPY});
    add_strains(contents, &job->plan.target.load_cases, job->grid.dim);
    if (solved->expansion)
        add_stresses(contents, "thermal", (struct local_load){.kind = LOAD_WARMING});
    for (int axis = 0; axis < job->grid.dim && solved->cells[CONDUCTION]; axis++)
        add_array(contents, "heat_flux", (const char[]){(char)('1' + axis), '\0'},
                  (struct content){.quantity = LOCAL_HEAT_FLUX, {.kind = LOAD_TEMPERATURE_GRADIENT, .axis = axis}});
    add_loads(contents, &job->plan.target.loading, job->grid.dim);
}

struct array_writer {
    struct sink *sink;
    const struct phases *phases; /* if the values are their codes */
    bool shows_labels;
};

static void write_values(float *values, size_t count, void *closure)
{
    const struct array_writer *writer = closure;
    for (size_t v = 0; writer->phases && v < count; v++)
        values[v] = (float)(writer->shows_labels ? writer->phases->at[coded_phase(values[v])].label : values[v] > 0);
    sink_write(writer->sink, values, count * sizeof *values);
}

/* The solid's stress, as the peak is taken from it. */
static int submit_surveyed(struct field *out, const struct job *job, const struct solved_cell *solved,
                           const struct local_load *load)
{
    struct stress_survey survey;
    int status = stress_survey_create(&survey, solved, &job->grid, job_has_part(job) || job_has_shares(job));
    if (status == STARCELL_OK)
        status = submit_stress_survey(&survey, LOCAL_SOLID_VON_MISES, load);
    if (status == STARCELL_OK)
        status = submit_local_field(out, &(struct solved_cell){.input = survey.surveyed}, LOCAL_COPY, load);
    stress_survey_destroy(&survey);
    return status;
}

static int submit_mode(struct field *out, const struct job *job, const struct solved_cell *solved,
                       const struct contents *contents)
{
    const int load = strength_worst_buckling(contents->strength);
    struct prestress prestress;
    int status = prestress_create(&prestress, solved, &job->grid, contents->stiffness,
                                  job->plan.target.loading.stresses.at[load]);
    if (status == STARCELL_OK)
        status =
            buckling_shape(out, &contents->strength->at[load].buckling, &prestress, job->plan.solver.max_iterations);
    prestress_destroy(&prestress);
    return status;
}

/* `sink` is NULL on all ranks but the first. */
static int append_arrays(struct sink *sink, const struct job *job, const struct solved_cell *solved,
                         const struct contents *contents)
{
    for (const struct content *content = contents->at; content < contents->at + contents->count; content++) {
        const int components = contents->arrays[content - contents->at].components;
        struct array_writer writer = {sink, content->quantity == LOCAL_COPY ? solved->material->phases : NULL,
                                      content->shows_labels};
        if (content->is_mode)
            TRY(submit_mode(job->local, job, solved, contents));
        else if (content->quantity == LOCAL_SOLID_VON_MISES)
            TRY(submit_surveyed(job->local, job, solved, &content->load));
        else
            TRY(submit_local_field(job->local, solved, content->quantity, &content->load));
        if (sink)
            vti_start_array(sink, &job->grid, components);
        TRY(field_stream_transposed(job->local, components, write_values, &writer));
    }
    return STARCELL_OK;
}

int write_fields(const struct job *job, const struct evaluation *evaluation, const struct strength *strength)
{
    const struct solved_cell solved = problem_solution(job->model->problem);
    struct contents contents = {.stiffness = &evaluation->stiffness, .strength = strength};
    list_contents(&contents, job, &solved);
    struct sink *sink = NULL;
    const char *path = job->request->options[OPTION_FIELDS];
    int status = ranks_agree(job->ranks, ranks_self(job->ranks) == 0 ? vti_begin_arrays(&sink, path, &job->grid,
                                                                                        contents.arrays, contents.count)
                                                                     : STARCELL_OK);
    if (status == STARCELL_OK)
        status = append_arrays(sink, job, &solved, &contents);
    if (status == STARCELL_OK)
        status = ranks_agree(job->ranks, sink ? vti_finish(sink) : STARCELL_OK);
    else
        sink_discard(sink);
    /* The name passed its check before the work, so this is no refusal. */
    return status == STARCELL_ERR_ARGUMENT ? STARCELL_ERR_IO : status;
}
