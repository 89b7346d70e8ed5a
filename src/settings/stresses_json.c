/* strength.stress, to and from JSON. */
#include "physics/matrix.h"
#include "settings/key_json.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 64 };

static int read_stress(const char *name, const json_t *rows, int *dim, double stress[MAX_STRAINS])
{
    double tensor[3][3];
    TRY(tensor_from_json(name, rows, "stress", dim, tensor));
    bool is_zero = true;
    for (int a = 0; a < strain_count(*dim); a++) {
        int i, j;
        voigt_axes(*dim, a, &i, &j);
        stress[a] = tensor[i][j];
        is_zero = is_zero && stress[a] == 0;
    }
    if (is_zero)
        return fail(STARCELL_ERR_ARGUMENT, "%s is zero, which loads no cell; give a stress, or leave it out", name);
    return STARCELL_OK;
}

int stresses_from_json(const json_t *value, struct mean_stresses *stresses)
{
    memset(stresses, 0, sizeof *stresses);
    const bool is_list = json_is_array(json_array_get(json_array_get(value, 0), 0));
    const size_t count = is_list ? json_array_size(value) : 1;
    if (count > MAX_STRESSES)
        return fail(STARCELL_ERR_ARGUMENT, "strength.stress lists %zu stresses; it may have at most %d", count,
                    MAX_STRESSES);
    stresses->count = (int)count;
    if (!is_list)
        return read_stress("strength.stress", value, &stresses->dim, stresses->at[0]);
    for (size_t s = 0; s < count; s++) {
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, "strength.stress[%zu]", s);
        TRY(read_stress(name, json_array_get(value, s), &stresses->dim, stresses->at[s]));
    }
    return STARCELL_OK;
}

static json_t *stress_to_json(const double stress[MAX_STRAINS], int dim)
{
    return matrix_to_json(&(struct given_matrix){dim, matrix_of_stress(dim, stress)});
}

json_t *stresses_to_json(const struct mean_stresses *stresses)
{
    if (stresses->count == 1)
        return stress_to_json(stresses->at[0], stresses->dim);
    json_t *list = json_array();
    for (int s = 0; s < stresses->count; s++) {
        if (json_array_append_new(list, stress_to_json(stresses->at[s], stresses->dim)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}
