/* Symmetric matrices in a control, to and from JSON. */
#include "settings/key_json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool is_square_matrix(const json_t *rows, size_t size, bool nulls)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (json_array_size(row) != size)
            return false;
        for (size_t j = 0; j < size; j++)
            if (!json_is_number(json_array_get(row, j)) && !(nulls && json_is_null(json_array_get(row, j))))
                return false;
    }
    return json_array_size(rows) == size;
}

static int symmetrize(const char *name, struct given_matrix *matrix, double rounding)
{
    for (int i = 0; i < matrix->size; i++) {
        for (int j = 0; j < i; j++) {
            double *lower = &matrix->entries.at[i][j], *upper = &matrix->entries.at[j][i];
            if (fabs(*lower - *upper) > rounding)
                return fail(STARCELL_ERR_ARGUMENT,
                            "%s has %g in row %d, column %d, but %g in row %d, column %d; it must be symmetric", name,
                            *upper, j + 1, i + 1, *lower, i + 1, j + 1);
            if (!isnan(*lower) && !isnan(*upper))
                *lower = *upper = (*lower + *upper) / 2;
        }
    }
    return STARCELL_OK;
}

int matrix_from_json(const char *name, const json_t *value, struct given_matrix *matrix)
{
    const bool lone = json_is_number(value);
    double largest = 0;
    *matrix = (struct given_matrix){.size = lone ? 1 : (int)json_array_size(value)};
    for (int i = 0; i < matrix->size; i++) {
        for (int j = 0; j < matrix->size; j++) {
            const json_t *entry = lone ? value : json_array_get(json_array_get(value, (size_t)i), (size_t)j);
            matrix->entries.at[i][j] = json_is_null(entry) ? NAN : json_number_value(entry);
            largest = fmax(largest, fabs(matrix->entries.at[i][j]));
        }
    }
    if (largest != 0 && (largest < 1e-50 || largest > 1e50))
        return fail_value(name, value, "of a size between 1e-50 and 1e50");
    /* A computed matrix may be off by the rounding of single precision. */
    return symmetrize(name, matrix, 1e-6 * largest);
}

json_t *matrix_to_json(const struct given_matrix *matrix)
{
    if (matrix->size == 1)
        return json_real(matrix->entries.at[0][0]);
    json_t *rows = json_array();
    bool complete = true;
    for (int i = 0; i < matrix->size; i++) {
        json_t *row = json_array();
        for (int j = 0; j < matrix->size; j++) {
            const double entry = matrix->entries.at[i][j];
            complete = json_array_append_new(row, isnan(entry) ? json_null() : json_real(entry)) == 0 && complete;
        }
        complete = json_array_append_new(rows, row) == 0 && complete;
    }
    if (!complete)
        json_decref(rows);
    return complete ? rows : NULL;
}

int tensor_from_json(const char *name, const json_t *rows, const char *first, int *dim, double tensor[3][3])
{
    const size_t size = json_array_size(rows);
    if ((size != 2 && size != 3) || !is_square_matrix(rows, size, false))
        return fail_value(name, rows, "a 2 x 2 or 3 x 3 matrix of numbers, as a list of rows");
    if (*dim != 0 && (int)size != *dim) {
        char allowed[64];
        (void)snprintf(allowed, sizeof allowed, "%d x %d, like the first %s", *dim, *dim, first);
        return fail_value(name, rows, allowed);
    }
    *dim = (int)size;
    struct given_matrix matrix;
    TRY(matrix_from_json(name, rows, &matrix));
    for (size_t i = 0; i < size; i++)
        memcpy(tensor[i], matrix.entries.at[i], size * sizeof(double));
    return STARCELL_OK;
}

json_t *tensor_to_json(const double tensor[3][3], int dim)
{
    struct given_matrix matrix = {.size = dim};
    for (int i = 0; i < dim; i++)
        memcpy(matrix.entries.at[i], tensor[i], (size_t)dim * sizeof(double));
    return matrix_to_json(&matrix);
}
