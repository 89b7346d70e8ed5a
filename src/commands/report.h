/* A report is a JSON object. The functions that build values return NULL if memory runs out; json_pack passes that on,
 * and report_add turns it into an error. */
#ifndef STARCELL_COMMANDS_REPORT_H
#define STARCELL_COMMANDS_REPORT_H

#include "base/error.h"

#include <jansson.h>
#include <stdbool.h>

struct starcell_report {
    json_t *members;
    char **text; /* formatted when first asked for, also through a const report */
    char *text_storage;
};

/* NULL if memory runs out. */
starcell_report *report_create(void);
/* NULL is allowed. */
void report_destroy(starcell_report *report);
/* Adds the members of an object, and releases it. */
int report_add(starcell_report *report, json_t *members);
/* Gives the report to the caller after a success, if the caller wants it, and else destroys it and gives NULL. Returns
 * `status`. */
int report_hand_out(int status, starcell_report *report, starcell_report **destination);
/* Shows the report of a step to the caller's handler after a success, and destroys it. Sets `stop` if the handler asks
 * for that. Returns `status`. */
int report_show_step(int status, starcell_report *step, starcell_step_handler *on_step, void *closure, bool *stop);

/* null unless it is finite. */
json_t *report_real(double value);
/* Bytes that are not UTF-8, as a file name may hold, become question marks. */
json_t *report_string(const char *text);
json_t *report_reals(const double *values, int count);
json_t *report_flags(const bool *flags, int count);
/* Appends to a list. On failure it releases both and returns NULL. */
json_t *report_append(json_t *list, json_t *item);
/* The same for a member of an object. */
json_t *report_put(json_t *object, const char *key, json_t *value);
/* The same for all members of another object. */
json_t *report_merge(json_t *object, json_t *members);

/* `path` is like "moduli.E" or "conductivity.0.1". They give NULL or NAN if nothing of their kind is there. */
const json_t *report_member(const json_t *value, const char *path);
double report_number(const json_t *value, const char *path);

#endif
