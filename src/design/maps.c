/* The chain, and the linear maps. */
#include "design/maps.h"

#include "base/error.h"
#include "codelets/design/fold.h"
#include "codelets/operator/corner_sum.h"
#include "codelets/vector/add.h"
#include "runtime/context.h"
#include "runtime/task/copy.h"

int chain_apply(const struct chain *chain, struct field *density, const struct field *design)
{
    for (int m = 0; m < chain->count; m++) {
        struct design_map *map = chain->maps[m];
        TRY(map->apply(map, m + 1 < chain->count ? chain->maps[m + 1]->input : density, m > 0 ? map->input : design));
    }
    return STARCELL_OK;
}

int chain_transpose(const struct chain *chain, struct field *by_design, struct field *by_density)
{
    for (int m = chain->count - 1; m >= 0; m--) {
        struct design_map *map = chain->maps[m];
        TRY(map->transpose(map, m > 0 ? map->by_input : by_design,
                           m + 1 < chain->count ? chain->maps[m + 1]->by_input : by_density));
    }
    return STARCELL_OK;
}

static int apply_filter(struct design_map *map, struct field *output, const struct field *input)
{
    const struct filter_map *self = (struct filter_map *)map;
    TRY(submit_filter(output, input, self->dim, &self->filter));
    return constraints_pin(self->constraints, output);
}

static int transpose_filter(struct design_map *map, struct field *by_input, struct field *by_output)
{
    const struct filter_map *self = (struct filter_map *)map;
    struct filter filter = self->filter;
    filter.unbounded = true;
    TRY(constraints_confine(self->constraints, by_output));
    return submit_filter(by_input, by_output, self->dim, &filter);
}

struct filter_map filter_map_of(int dim, struct filter filter, struct constraints *constraints)
{
    return (struct filter_map){{.apply = apply_filter, .transpose = transpose_filter}, dim, filter, constraints};
}

static int apply_transfer(struct design_map *map, struct field *output, const struct field *input)
{
    const struct transfer_map *self = (struct transfer_map *)map;
    if (!self->outgoing)
        return submit_copy(output, input);
    TRY(submit_copy(self->outgoing, input));
    TRY(field_upload(self->outgoing));
    return submit_copy(output, self->outgoing);
}

static int transpose_transfer(struct design_map *map, struct field *by_input, struct field *by_output)
{
    const struct transfer_map *self = (struct transfer_map *)map;
    const struct field *arrived = self->incoming ? self->incoming : by_output;
    if (self->incoming)
        TRY(submit_copy(self->incoming, by_output));
    if (!self->addend)
        return submit_copy(by_input, arrived);
    if (field_residence(self->addend) != IN_STAGING)
        return submit_add(by_input, self->addend, arrived);
    TRY(submit_copy(by_input, arrived));
    return submit_add(by_input, by_input, self->addend);
}

int transfer_map_create(struct transfer_map *transfer, const struct site *site, bool follows, bool both_ways)
{
    struct context *context = site->context;
    const struct grid *grid = &site->grid;
    *transfer = (struct transfer_map){.map = {.apply = apply_transfer, .transpose = transpose_transfer}};
    if (follows) {
        TRY(site_field(site, &transfer->map.input));
        TRY(site_field(site, &transfer->map.by_input));
    }
    if (site->on_device || !context_has_gpu(context))
        return STARCELL_OK;
    /* In many slabs, so that all CPU workers fill or empty them while other slabs cross the bus. */
    const struct shape shape = site_shape(site);
    TRY(field_create_tiled(&transfer->outgoing, context, field_upload_tiling(context, grid), shape, IN_STAGING));
    if (both_ways)
        TRY(field_create_tiled(&transfer->incoming, context, field_host_tiling(context, grid), shape, IN_STAGING));
    return STARCELL_OK;
}

void transfer_map_destroy(struct transfer_map *transfer)
{
    field_destroy(transfer->incoming);
    field_destroy(transfer->outgoing);
    field_destroy(transfer->map.by_input);
    field_destroy(transfer->map.input);
}

static int apply_gather(struct design_map *map, struct field *output, const struct field *input)
{
    const struct gather_map *self = (struct gather_map *)map;
    return submit_gather(output, input, self->dim, self->element);
}

static int transpose_gather(struct design_map *map, struct field *by_input, struct field *by_output)
{
    const struct gather_map *self = (struct gather_map *)map;
    return submit_scatter(by_input, by_output, self->dim, self->element);
}

int gather_map_create(struct gather_map *gather, const struct field *output, int dim, enum element_type element)
{
    *gather = (struct gather_map){{.apply = apply_gather, .transpose = transpose_gather}, dim, element};
    TRY(field_create_like(&gather->map.input, output, 1, PRECISION_DOUBLE));
    gather->map.by_input = gather->map.input; /* a linear map's transpose does not read the input */
    return STARCELL_OK;
}

void gather_map_destroy(struct gather_map *gather)
{
    field_destroy(gather->map.input);
}

static int apply_fold(struct design_map *map, struct field *output, const struct field *input)
{
    (void)map;
    return submit_fold(output, input);
}

static int transpose_fold(struct design_map *map, struct field *by_input, struct field *by_output)
{
    (void)map;
    return submit_unfold(by_input, by_output, field_shape(by_input).rows > 1 ? 1.0 / 8 : 1.0 / 4);
}

static int apply_frame(struct design_map *map, struct field *output, const struct field *input)
{
    (void)map;
    return submit_reframe(output, input);
}

static int transpose_frame(struct design_map *map, struct field *by_input, struct field *by_output)
{
    return apply_frame(map, by_input, by_output);
}

int fold_map_create(struct design_map *fold, const struct site *site, const struct problem_options *whole)
{
    struct problem_options options = *whole;
    options.grid = site->grid;
    *fold = site->folded ? (struct design_map){.apply = apply_frame, .transpose = transpose_frame}
                         : (struct design_map){.apply = apply_fold, .transpose = transpose_fold};
    TRY(problem_field(&fold->input, site->context, &options));
    return problem_field(&fold->by_input, site->context, &options);
}

void fold_map_destroy(struct design_map *fold)
{
    field_destroy(fold->by_input);
    field_destroy(fold->input);
}
