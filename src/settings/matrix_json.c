/* Symmetric matrices in a control, to and from JSON. */
#include "settings/key_json.h"

#include <math.h>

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
