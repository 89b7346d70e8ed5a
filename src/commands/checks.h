/* Checks of what a caller hands in. None is collective. */
#ifndef STARCELL_COMMANDS_CHECKS_H
#define STARCELL_COMMANDS_CHECKS_H

#include "base/error.h"
#include "base/grid.h"
#include "base/text.h"

#include <stdbool.h>

struct named_path {
    const char *role; /* the key or option that names the file */
    const char *path; /* NULL is skipped */
};

/* Refuses an output that cannot be written, or is one of the inputs or another output. */
int check_outputs(const struct named_path *outputs, int output_count, const struct named_path *inputs, int input_count);
/* Refuses a path that does not end in .npy. */
int check_array_name(struct named_path file);

bool same_points(const struct grid *a, const struct grid *b);

/* For messages: "64 x 64 x 32". */
struct grid_name {
    char text[48];
};
struct grid_name grid_name(const struct grid *grid);

#endif
