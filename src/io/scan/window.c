#include "io/scan/window.h"

#include "base/aligned.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct window window_plan(const struct grid *grid, struct item_type type, double bytes)
{
    const int fitting = (int)fmax(1, fmin(grid->n[0], bytes / (double)(grid_plane_points(grid) * type.size)));
    const int brick = (int)least_of(fitting, CACHE_LINE / type.size);
    return (struct window){
        .type = type, .planes = fitting - (fitting < grid->n[0] ? fitting % brick : 0), .brick = brick};
}

void window_move(struct window *window, const struct grid *grid, int plane)
{
    const int first = plane - plane % window->planes;
    window->box =
        (struct voxel_box){{first, 0, 0}, {least_of(window->planes, grid->n[0] - first), grid->n[1], grid->n[2]}};
}

static struct patch brick_at(const struct window *window, int64_t index)
{
    const ptrdiff_t size = (ptrdiff_t)window->type.size, row = size * window->brick * window->box.count[2];
    struct patch brick = {window->box,
                          window->bytes + index * row * window->box.count[1],
                          {size, row, size * window->brick},
                          window->type};
    brick.box.first[0] += index * window->brick;
    brick.box.count[0] = least_of(window->brick, box_end(&window->box, 0) - brick.box.first[0]);
    return brick;
}

static int allocate(struct window *window)
{
    const size_t planes = (size_t)((window->planes - 1) / window->brick + 1) * (size_t)window->brick;
    const size_t size = planes * (size_t)(window->box.count[1] * window->box.count[2]) * window->type.size;
    window->bytes = allocate_aligned(size); /* each slice touches every page */
    if (!window->bytes)
        return fail(STARCELL_ERR_RESOURCES, "reading the scan needs %zu bytes at once, and there is too little memory",
                    size);
    return STARCELL_OK;
}

static void copy_run(unsigned char *to, const unsigned char *from, const struct patch *patch, struct item_type type)
{
    const size_t count = (size_t)patch->box.count[0];
    if (!item_types_equal(patch->type, type))
        items_convert((double *)(void *)to, from, patch->strides[0], count, patch->type);
    else if (patch->strides[0] != (ptrdiff_t)type.size)
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * type.size, from + (ptrdiff_t)i * patch->strides[0], type.size);
    else if (count * type.size == CACHE_LINE) /* this size is copied in line */
        memcpy(to, from, CACHE_LINE);
    else
        memcpy(to, from, count * type.size);
}

int window_take(struct window *window, struct patch patch)
{
    if (!patch_clip(&patch, &window->box))
        return STARCELL_OK;
    if (!window->bytes)
        TRY(allocate(window));
    for (int64_t index = (patch.box.first[0] - window->box.first[0]) / window->brick;
         window->box.first[0] + index * window->brick < box_end(&patch.box, 0); index++) {
        struct patch brick = brick_at(window, index), part = patch;
        (void)patch_clip(&part, &brick.box);
        (void)patch_clip(&brick, &part.box);
        unsigned char *start = window->bytes + (brick.bytes - window->bytes);
        for (int64_t j = 0; j < part.box.count[1]; j++)
            for (int64_t k = 0; k < part.box.count[2]; k++)
                copy_run(start + j * brick.strides[1] + k * brick.strides[2],
                         part.bytes + j * part.strides[1] + k * part.strides[2], &part, window->type);
    }
    return STARCELL_OK;
}

void window_convert(const struct window *window, const double *table, const struct voxel_box *box, double *values)
{
    for (int64_t index = 0; index * window->brick < window->box.count[0]; index++)
        patch_convert(brick_at(window, index), table, box, values);
}

void window_release(struct window *window)
{
    free(window->bytes);
}
