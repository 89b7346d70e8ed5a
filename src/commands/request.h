/* What a caller asks for: a control file, assignments on top of it, and the options of a command. */
#ifndef STARCELL_COMMANDS_REQUEST_H
#define STARCELL_COMMANDS_REQUEST_H

#include "base/error.h"
#include "settings/settings.h"

#include <jansson.h>

enum option {
    OPTION_TRACE,
    OPTION_COMMAND_LINE,
    OPTION_GRADIENT,
    OPTION_DIRECTION,
    OPTION_HESSIAN_PRODUCT,
    OPTION_PARTS,
    OPTION_RUNS,
    OPTION_WRITE_CELL,
    OPTION_POROUS,
    OPTION_THRESHOLD,
    OPTION_INVERT,
    OPTION_LABEL,
    OPTION_ARRAY,
    OPTION_CROP,
    OPTION_RAW,
    OPTION_MIRROR,
    OPTION_VOXEL_SIZE,
    OPTION_REPEAT,
    OPTION_CELL_SIZE,
    OPTION_THICKNESS,
    OPTION_KEEP_FRAGMENTS,
    OPTION_FIELDS,
    OPTION_AT,
    OPTION_GRADE,
    OPTION_VARY,
    OPTION_INTO,
    OPTION_JOBS,
    OPTION_COUNT
};

#define OPTION_BIT(option) (1U << (option))

struct assignment;

struct starcell_settings {
    struct settings values; /* the defaults, the control file and the assignments, in that order */
    char *control;          /* may be NULL, as may each option */
    json_t *control_keys;   /* what that file held; it is read once, and may have been a pipe */
    struct assignment *assignments;
    char *options[OPTION_COUNT];
    json_t *variations;  /* of --vary: for each key the list of its values; NULL if there are none */
    struct guest *guest; /* NULL, unless this is one design of a sweep */
};

/* `request` is zeroed. Without a control file every key has its default. Collective. */
int request_open(struct starcell_settings *request, const char *control);
/* The same request without its variations. `copy` is zeroed. */
int request_copy(struct starcell_settings *copy, const starcell_settings *request);
/* Also after a failure. */
void request_close(struct starcell_settings *request);
int request_assign(struct starcell_settings *request, const char *key, const char *value);
int request_assign_json(struct starcell_settings *request, const char *key, const json_t *value);
/* `name` is as on the command line, without "--". A NULL value removes the option. Those of "vary" add up. */
int request_set_option(struct starcell_settings *request, const char *name, const char *value);

/* Lays the control file and the assignments over other settings than the defaults. */
int request_apply(const starcell_settings *request, struct settings *settings);
/* Refuses options whose OPTION_BIT is not in `allowed`. */
int request_check_options(const starcell_settings *request, const char *command, unsigned allowed);

const char *request_option_name(enum option option);

enum number_kind { NUMBERS_FINITE, NUMBERS_POSITIVE, NUMBERS_COUNTS };
/* Reads `count` numbers with commas between them; one stands for all. Without the option it leaves the values alone. */
int request_numbers(const starcell_settings *request, enum option option, enum number_kind kind, int count,
                    double *values);
/* Reads up to `room` of them. Without the option the count is 0. */
int request_number_list(const starcell_settings *request, enum option option, int room, double *values, int *count);

#endif
