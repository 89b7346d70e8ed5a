#include "io/volume/stack.h"

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "io/volume/slice.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

struct stack {
    char path[PATH_MAX];
    struct dirent **entries; /* NULL for a single file */
    int file_count;
    struct slice model; /* the first */
    struct grid grid;
};

/* One pass through all slices. */
struct pass {
    const struct stack *stack;
    char path[PATH_MAX + NAME_MAX + 2];
    struct slice model;
    int slices;
    double *values; /* NULL while the slices are only counted */
    int first, count;
};

static int is_slice(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return name[0] != '.' &&
           (path_has_extension(name, ".png") || path_has_extension(name, ".tif") || path_has_extension(name, ".tiff"));
}

/* Unlike versionsort, it gives leading zeros no meaning. */
static int numerical_order(const struct dirent **left, const struct dirent **right)
{
    const char *a = (*left)->d_name, *b = (*right)->d_name;
    while (*a && *b) {
        size_t length = 1;
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, DIGITS);
            if (length != strspn(b, DIGITS))
                return length < strspn(b, DIGITS) ? -1 : 1;
        }
        const int order = strncmp(a, b, length);
        if (order != 0)
            return order;
        a += length;
        b += length;
    }
    return *a || *b ? strcmp(a, b) : strcmp((*left)->d_name, (*right)->d_name);
}

static int take_slice(const struct slice *slice, void *closure)
{
    struct pass *pass = closure;
    const struct slice *model = &pass->model;
    if (model->width == 0)
        pass->model = *slice;
    if (slice->width != model->width || slice->height != model->height || slice->white != model->white)
        return fail(STARCELL_ERR_FORMAT,
                    "%s: slice %d has %u x %u pixels with white at %.0f, but the first has %u x %u and %.0f",
                    pass->path, pass->slices + 1, slice->width, slice->height, slice->white, model->width,
                    model->height, model->white);
    const size_t k = (size_t)pass->slices++, ny = slice->height, nz = (size_t)pass->stack->grid.n[2];
    for (size_t j = 0; j < ny && pass->values && k < nz; j++)
        for (int i = 0; i < pass->count; i++)
            pass->values[(i * ny + j) * nz + k] = slice->greys[(ny - 1 - j) * slice->width + pass->first + i];
    return STARCELL_OK;
}

static int visit_file(struct pass *pass)
{
    struct input input;
    enum input_format format = FORMAT_UNKNOWN;
    int status = input_open(&input, pass->path);
    if (status == STARCELL_OK)
        status = input_find_format(&input, &format);
    input_close(&input);
    TRY(status);
    if (format != FORMAT_PNG && format != FORMAT_TIFF)
        return fail(STARCELL_ERR_FORMAT, "%s is neither a PNG nor a TIFF picture", pass->path);
    return (format == FORMAT_PNG ? png_visit : tiff_visit)(pass->path, pass->values ? SLICE_VALUES : SLICE_SIZE,
                                                           take_slice, pass);
}

static int run_pass(struct pass *pass)
{
    const struct stack *stack = pass->stack;
    for (int f = 0; f < stack->file_count; f++) {
        (void)snprintf(pass->path, sizeof pass->path, "%s%s%s", stack->path, stack->entries ? "/" : "",
                       stack->entries ? stack->entries[f]->d_name : "");
        TRY(visit_file(pass));
    }
    return STARCELL_OK;
}

/* The last number in a file's name, or 0. */
static double slice_number(const struct dirent *entry)
{
    const char *last = NULL;
    for (const char *at = entry->d_name; *(at += strcspn(at, DIGITS)); at += strspn(at, DIGITS))
        last = at;
    return last ? (double)strtoull(last, NULL, 10) : 0;
}

static void remark_on_numbering(const struct stack *stack)
{
    struct dirent *const *entries = stack->entries;
    for (int f = 2; f < stack->file_count; f++)
        if (slice_number(entries[f]) - slice_number(entries[f - 1]) !=
            slice_number(entries[1]) - slice_number(entries[0])) {
            notice(
                "the slices of %s are numbered unevenly: %s, %s and %s follow each other. Check that none is missing, "
                "extra or out of order",
                stack->path, entries[f - 2]->d_name, entries[f - 1]->d_name, entries[f]->d_name);
            return;
        }
}

static int survey(struct stack *stack)
{
    const int found = scandir(stack->path, &stack->entries, is_slice, numerical_order);
    if (found < 0 && errno != ENOTDIR)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", stack->path, strerror(errno));
    if (found == 0)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: it is a folder without .png, .tif or .tiff slices",
                    stack->path);
    stack->file_count = found < 0 ? 1 : found;
    struct pass pass = {.stack = stack};
    TRY(run_pass(&pass));
    stack->model = pass.model;
    remark_on_numbering(stack);
    if (pass.model.caveat)
        notice("%s %s. Its values are taken as stored, and the high ones are solid; --invert swaps that", stack->path,
               pass.model.caveat);
    const uint64_t shape[] = {pass.model.width, pass.model.height, (uint64_t)pass.slices};
    return grid_from_shape(&stack->grid, stack->path, pass.slices > 1 ? 3 : 2, shape);
}

int stack_open(struct stack **stack, const char *path, struct grid *grid)
{
    *stack = NULL;
    struct stack *opened = calloc(1, sizeof *opened);
    if (!opened)
        return fail_memory();
    (void)snprintf(opened->path, sizeof opened->path, "%s", path);
    const int status = survey(opened);
    *grid = opened->grid;
    if (status == STARCELL_OK)
        *stack = opened;
    else
        stack_close(opened);
    return status;
}

double stack_white(const struct stack *stack)
{
    return stack->model.white;
}

int stack_read(const struct stack *stack, double *values, int first, int count)
{
    TRY(input_check_planes(stack->path, &stack->grid, first, count));
    struct pass pass = {.stack = stack, .model = stack->model, .values = values, .first = first, .count = count};
    TRY(run_pass(&pass));
    return pass.slices == stack->grid.n[2] ? STARCELL_OK
                                           : fail(STARCELL_ERR_FORMAT, "%s changed while it was read", stack->path);
}

void stack_close(struct stack *stack)
{
    if (!stack)
        return;
    for (int f = 0; f < stack->file_count && stack->entries; f++)
        free(stack->entries[f]);
    free(stack->entries);
    free(stack);
}
