#include "commands/homogenize_fields.h"

#include "base/path.h"
#include "commands/checks.h"
#include "io/export/vti.h"
#include "runtime/machine/ranks.h"

#include <stdio.h>

enum { STRAIN, STRESS, VON_MISES, ARRAYS_PER_LOAD };

int check_fields_path(const struct job *job, const char *design)
{
    const struct named_path output = {"--fields", job->request->options[OPTION_FIELDS]};
    const struct named_path inputs[] = {{"the design", design}, {"the control file", job->request->control}};
    if (output.path && !path_has_extension(output.path, ".vti"))
        return fail(STARCELL_ERR_ARGUMENT, "--fields is %s; it writes VTK image data, so the name must end in .vti",
                    output.path);
    return ranks_self(job->ranks) == 0 ? check_outputs(&output, 1, inputs, 2) : STARCELL_OK;
}

/* The strains of target.load_cases, or else the unit strains. */
struct load {
    char name[16];
    double strain[MAX_STRAINS];
};

static int load_count(const struct job *job)
{
    const int listed = job->plan.target.load_cases.count;
    return listed > 0 ? listed : strain_count(job->grid.dim);
}

static struct load load_at(const struct job *job, int index)
{
    const struct load_cases *listed = &job->plan.target.load_cases;
    struct load load = {0};
    for (int a = 0; a < strain_count(job->grid.dim); a++) {
        int i, j;
        voigt_axes(job->grid.dim, a, &i, &j);
        load.strain[a] = listed->count > 0 ? (i == j ? 1 : 2) * listed->at[index].strain[i][j] : a == index;
        if (a == index)
            (void)snprintf(load.name, sizeof load.name, "%c%c", '1' + i, '1' + j);
    }
    if (listed->count > 0)
        (void)snprintf(load.name, sizeof load.name, "case%d", index + 1);
    return load;
}

static void density_at(float *values, const int at[3], const void *fields)
{
    values[0] = (float)local_density(fields, at);
}

static void strain_at(float *values, const int at[3], const void *fields)
{
    const struct local_values local = local_values(fields, at);
    vti_order_tensor(values, local.strain);
}

static void stress_at(float *values, const int at[3], const void *fields)
{
    const struct local_values local = local_values(fields, at);
    vti_order_tensor(values, local.stress);
}

static void von_mises_at(float *values, const int at[3], const void *fields)
{
    values[0] = (float)local_values(fields, at).von_mises;
}

static const struct {
    const char *name;
    int components;
    voxel_values *values;
} quantities[ARRAYS_PER_LOAD] = {[STRAIN] = {"strain", VTI_TENSOR_COMPONENTS, strain_at},
                                 [STRESS] = {"stress", VTI_TENSOR_COMPONENTS, stress_at},
                                 [VON_MISES] = {"von_mises", 1, von_mises_at}};

static int begin_file(struct sink **sink, const struct job *job)
{
    struct vti_array arrays[1 + ARRAYS_PER_LOAD * MAX_LOAD_CASES] = {{"density", 1}};
    int count = 1;
    for (int index = 0; index < load_count(job); index++)
        for (int q = 0; q < ARRAYS_PER_LOAD; q++, count++) {
            (void)snprintf(arrays[count].name, sizeof arrays[count].name, "%s_%s", quantities[q].name,
                           load_at(job, index).name);
            arrays[count].components = quantities[q].components;
        }
    return vti_begin_arrays(sink, job->request->options[OPTION_FIELDS], &job->grid, arrays, count);
}

/* `sink` is NULL on all ranks but the first. */
static int append_arrays(struct sink *sink, const struct job *job, struct local_fields *fields)
{
    TRY(local_fields_load_material(fields));
    if (sink)
        vti_append_array(sink, &job->grid, 1, density_at, fields);
    for (int index = 0; index < load_count(job); index++) {
        const struct load load = load_at(job, index);
        TRY(local_fields_load_strain(fields, load.strain));
        for (int q = 0; sink && q < ARRAYS_PER_LOAD; q++)
            vti_append_array(sink, &job->grid, quantities[q].components, quantities[q].values, fields);
    }
    return STARCELL_OK;
}

int write_fields(const struct job *job, struct local_fields *fields)
{
    struct sink *sink = NULL;
    int status = ranks_agree(job->ranks, ranks_self(job->ranks) == 0 ? begin_file(&sink, job) : STARCELL_OK);
    if (status == STARCELL_OK)
        status = append_arrays(sink, job, fields);
    if (status == STARCELL_OK)
        status = ranks_agree(job->ranks, sink ? vti_finish(sink) : STARCELL_OK);
    else
        sink_discard(sink);
    /* The name passed its check before the work, so this is no refusal. */
    return status == STARCELL_ERR_ARGUMENT ? STARCELL_ERR_IO : status;
}
