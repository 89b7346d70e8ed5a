/* The value of one key, to and from JSON. */
#ifndef STARCELL_SETTINGS_KEY_JSON_H
#define STARCELL_SETTINGS_KEY_JSON_H

#include "base/text.h"
#include "settings/keys.h"

#include <jansson.h>

/* Refuses a value that the key does not allow. The member may then be half written. */
int key_from_json(const struct key *key, const json_t *value, enum key_origin origin, struct settings *settings);
/* A new reference, or NULL without memory. */
json_t *key_to_json(const struct key *key, const struct settings *settings);

/* What the key allows, such as "a number > 0, or null". */
void text_add_allowed(struct text *text, const struct key *key);
/* Objects take a line per member, indented by two spaces; lists take one line. Numbers are as short as is exact. */
void text_add_json(struct text *text, const json_t *value);
/* The same in one line. */
void text_add_json_line(struct text *text, const json_t *value);

/* Sets the message "`name` is `value`; it must be `allowed`". */
void error_set_value(const char *name, const json_t *value, const char *allowed);
#define fail_value(name, value, allowed) (error_set_value(name, value, allowed), STARCELL_ERR_ARGUMENT)
/* Refuses a number that no sensible unit gives. */
int check_magnitude(const char *name, const json_t *value);

/* Whether `rows` is a list of `size` lists of `size` numbers, or with `nulls` of numbers and nulls. */
bool is_square_matrix(const json_t *rows, size_t size, bool nulls);
/* `value` is a number or a square matrix. Refuses one that is not symmetric, or of an extreme size. */
int matrix_from_json(const char *name, const json_t *value, struct given_matrix *matrix);
json_t *matrix_to_json(const struct given_matrix *matrix);
/* A stress or strain. The first of a list finds `dim` at 0 and sets it; messages call that one `first`. */
int tensor_from_json(const char *name, const json_t *rows, const char *first, int *dim, double tensor[3][3]);
json_t *tensor_to_json(const double tensor[3][3], int dim);

/* The same two conversions for target.load_cases. */
int load_cases_from_json(const json_t *list, struct load_cases *cases);
json_t *load_cases_to_json(const struct load_cases *cases);
/* For strength.stress. */
int stresses_from_json(const json_t *value, struct mean_stresses *stresses);
json_t *stresses_to_json(const struct mean_stresses *stresses);
/* And for material.phases. */
int phases_from_json(const json_t *list, struct phases *phases);
json_t *phases_to_json(const struct phases *phases);

struct phase_member {
    const char *name;
    size_t offset; /* in struct phase_material */
    struct range range;
    const char *allowed;
    bool is_required;
};

/* Ends with one that has no name. */
extern const struct phase_member phase_members[];

#endif
