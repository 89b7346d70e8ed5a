/* Rids the 0/1 cell of its cavities. */
#include "base/error.h"
#include "codelets/geometry/threshold.h"
#include "geometry/channel.h"
#include "geometry/pieces.h"
#include "runtime/task/copy.h"

#include <math.h>

/* A round fills the small cavities, or else drains the largest. After the first of these limits all count as small. */
enum { DRAINING_ROUNDS = 100, MAX_ROUNDS = 200 };

/* Counts the pins that it adds. */
static int treat_cavities(struct constraints *constraints, const struct field *design, struct field *marks,
                          double diameter, int round, double *added)
{
    struct field *voxels = constraints->host.spare;
    const double largest_to_fill = round < DRAINING_ROUNDS ? pow(diameter, 3) : 0;
    struct pieces cavities;
    *added = 0;
    TRY(submit_threshold(voxels, design, 3, constraints->options.space, constraints->options.element));
    TRY(submit_zero(marks));
    TRY(pieces_mark_cavities(marks, voxels, 3, largest_to_fill, &cavities));
    if (cavities.closed == 0 || round == MAX_ROUNDS)
        return STARCELL_OK;
    TRY(constraints_add_pins(constraints, marks, 0, added));
    if (*added > 0)
        return STARCELL_OK;

    /* Symmetrising the marks has overwritten the voxels. */
    struct channel channel;
    TRY(submit_threshold(voxels, design, 3, constraints->options.space, constraints->options.element));
    TRY(submit_zero(marks));
    TRY(pieces_mark_largest_cavity(marks, voxels, 3, NULL));
    TRY(channel_find(&channel, constraints, voxels, marks, diameter / 2));
    if (channel.axis >= 0)
        TRY(channel_mark(marks, &constraints->grid, channel));
    return constraints_add_pins(constraints, marks, 0, added);
}

static int remove_cavities(struct constraints *constraints, struct field *design, struct field *marks, double diameter,
                           bool *changed)
{
    for (int round = 0;; round++) {
        double added;
        TRY(treat_cavities(constraints, design, marks, diameter, round, &added));
        if (added == 0)
            return STARCELL_OK;
        *changed = true;
        TRY(constraints_enforce(constraints, design));
    }
}

int constraints_open_pores(struct constraints *constraints, struct field *design, double diameter, bool *changed)
{
    *changed = false;
    if (!constraints || !constraints->options.open_pores)
        return STARCELL_OK;
    struct field *marks = NULL;
    TRY(field_create_host(&marks, constraints->context, &constraints->grid));
    const int status = remove_cavities(constraints, design, marks, diameter, changed);
    field_destroy(marks);
    return status;
}
