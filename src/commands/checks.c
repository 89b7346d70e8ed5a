#include "commands/checks.h"

#include "base/path.h"

#include <stdio.h>

static int check_differs(struct named_path output, const struct named_path *others, int count)
{
    for (int i = 0; i < count; i++)
        if (others[i].path && path_same_file(output.path, others[i].path))
            return fail(STARCELL_ERR_ARGUMENT, "%s \"%s\" is the same file as %s \"%s\"; give it another name",
                        output.role, output.path, others[i].role, others[i].path);
    return STARCELL_OK;
}

int check_outputs(const struct named_path *outputs, int output_count, const struct named_path *inputs, int input_count)
{
    for (int i = 0; i < output_count; i++) {
        if (!outputs[i].path)
            continue;
        TRY(check_differs(outputs[i], inputs, input_count));
        TRY(check_differs(outputs[i], outputs, i));
        if (path_check_writable(outputs[i].path) != STARCELL_OK)
            return fail(STARCELL_ERR_ARGUMENT, "%s: %s", outputs[i].role, error_message());
    }
    return STARCELL_OK;
}

int check_array_name(struct named_path file)
{
    if (file.path && !path_has_extension(file.path, ".npy"))
        return fail(STARCELL_ERR_ARGUMENT, "%s is \"%s\"; it must be a file name that ends in .npy", file.role,
                    file.path);
    return STARCELL_OK;
}

bool same_points(const struct grid *a, const struct grid *b)
{
    return a->dim == b->dim && a->n[0] == b->n[0] && a->n[1] == b->n[1] && a->n[2] == b->n[2];
}

struct grid_name grid_name(const struct grid *grid)
{
    struct grid_name name;
    if (grid->dim == 2)
        (void)snprintf(name.text, sizeof name.text, "%d x %d", grid->n[0], grid->n[1]);
    else
        (void)snprintf(name.text, sizeof name.text, "%d x %d x %d", grid->n[0], grid->n[1], grid->n[2]);
    return name;
}
