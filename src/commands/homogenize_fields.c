#include "commands/homogenize_fields.h"

#include "base/path.h"
#include "commands/checks.h"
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

/* The density and the labels, three for each strain, two for warming, and a heat flux for each axis. */
enum { MOST_ARRAYS = 2 + 3 * MAX_LOAD_CASES + 2 + 3 };

struct content {
    enum local_quantity quantity;
    struct local_load load;
    bool shows_labels;
};

struct contents {
    int count;
    struct vti_array arrays[MOST_ARRAYS];
    struct content at[MOST_ARRAYS];
};

static void add_array(struct contents *contents, const char *name, const char *load_name, struct content content)
{
    struct vti_array *array = &contents->arrays[contents->count];
    (void)snprintf(array->name, sizeof array->name, "%s%s%s", name, *load_name ? "_" : "", load_name);
    array->components = local_components(content.quantity);
    contents->at[contents->count++] = content;
}

static void add_stresses(struct contents *contents, const char *load_name, struct local_load load)
{
    add_array(contents, "stress", load_name, (struct content){LOCAL_STRESS, load, false});
    add_array(contents, "von_mises", load_name, (struct content){LOCAL_VON_MISES, load, false});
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
        add_array(contents, "strain", name, (struct content){LOCAL_STRAIN, load, false});
        add_stresses(contents, name, load);
    }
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
                  (struct content){LOCAL_HEAT_FLUX, {.kind = LOAD_TEMPERATURE_GRADIENT, .axis = axis}, false});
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

/* `sink` is NULL on all ranks but the first. */
static int append_arrays(struct sink *sink, const struct job *job, const struct solved_cell *solved,
                         const struct contents *contents)
{
    for (const struct content *content = contents->at; content < contents->at + contents->count; content++) {
        const int components = local_components(content->quantity);
        struct array_writer writer = {sink, content->quantity == LOCAL_COPY ? solved->material->phases : NULL,
                                      content->shows_labels};
        TRY(submit_local_field(job->local, solved, content->quantity, &content->load));
        if (sink)
            vti_start_array(sink, &job->grid, components);
        TRY(field_stream_transposed(job->local, components, write_values, &writer));
    }
    return STARCELL_OK;
}

int write_fields(const struct job *job)
{
    const struct solved_cell solved = problem_solution(job->model->problem);
    struct contents contents = {0};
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
