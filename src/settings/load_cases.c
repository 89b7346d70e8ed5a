/* target.load_cases, to and from JSON. */
#include "settings/key_json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 64 };

static double largest_entry(double tensor[3][3])
{
    double largest = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            largest = fmax(largest, fabs(tensor[i][j]));
    return largest;
}

static int read_tensor(const json_t *object, const char *case_name, const char *member, int *dim, double tensor[3][3])
{
    char name[2 * NAME_SIZE];
    (void)snprintf(name, sizeof name, "%s.%s", case_name, member);
    return tensor_from_json(name, json_object_get(object, member), "strain", dim, tensor);
}

static int read_case(json_t *object, const char *name, int *dim, struct load_case *load)
{
    if (!json_is_object(object))
        return fail_value(name, object, "an object with strain, stress and, optionally, weight");
    const char *member = NULL;
    const json_t *value = NULL;
    json_object_foreach(object, member, value)
    {
        if (strcmp(member, "strain") != 0 && strcmp(member, "stress") != 0 && strcmp(member, "weight") != 0)
            return fail(STARCELL_ERR_ARGUMENT, "unknown key %s.%s; a load case allows strain, stress and weight", name,
                        member);
    }
    TRY(read_tensor(object, name, "strain", dim, load->strain));
    TRY(read_tensor(object, name, "stress", dim, load->stress));
    if (largest_entry(load->strain) == 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s.strain is zero, which stresses no cell; give a strain", name);
    const json_t *weight = json_object_get(object, "weight");
    load->weight = weight ? json_number_value(weight) : 1;
    if (weight && (!json_is_number(weight) || load->weight < 0)) {
        char weight_name[2 * NAME_SIZE];
        (void)snprintf(weight_name, sizeof weight_name, "%s.weight", name);
        return fail_value(weight_name, weight, "a number >= 0");
    }
    return STARCELL_OK;
}

int load_cases_from_json(const json_t *list, struct load_cases *cases)
{
    memset(cases, 0, sizeof *cases);
    cases->count = (int)json_array_size(list);
    bool stressed = false;
    bool weighted = false;
    for (int c = 0; c < cases->count; c++) {
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, "target.load_cases[%d]", c);
        TRY(read_case(json_array_get(list, (size_t)c), name, &cases->dim, &cases->at[c]));
        stressed = stressed || largest_entry(cases->at[c].stress) > 0;
        weighted = weighted || cases->at[c].weight > 0;
    }
    if (!stressed || !weighted)
        return fail(STARCELL_ERR_ARGUMENT, "every %s in target.load_cases is zero; at least one must not be",
                    stressed ? "weight" : "stress");
    return STARCELL_OK;
}

json_t *load_cases_to_json(const struct load_cases *cases)
{
    json_t *list = json_array();
    for (int c = 0; c < cases->count; c++) {
        const struct load_case *load = &cases->at[c];
        json_t *object = json_pack("{s:o,s:o,s:f}", "strain", tensor_to_json(load->strain, cases->dim), "stress",
                                   tensor_to_json(load->stress, cases->dim), "weight", load->weight);
        if (json_array_append_new(list, object) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}
