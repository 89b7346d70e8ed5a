#include "design/site.h"

#include "base/error.h"
#include "codelets/design/fold.h"
#include "runtime/task/copy.h"

struct shape site_shape(const struct site *site)
{
    struct shape shape = grid_shape(&site->grid, 1, PRECISION_DOUBLE);
    shape.reflects = site->folded;
    return shape;
}

static int create_field(const struct site *site, struct field **field, enum residence residence)
{
    struct tiling *tiling = residence == ON_DEVICE ? tiling_split(context_ranks(site->context), site->grid.n[0], 1)
                                                   : field_host_tiling(site->context, &site->grid);
    return field_create_tiled(field, site->context, tiling, site_shape(site), residence);
}

int site_create(struct site *site, struct context *context, const struct grid *grid, struct site_kind kind)
{
    *site = (struct site){.context = context, .grid = *grid, .on_device = kind.on_device, .folded = kind.folded};
    for (int axis = 0; site->folded && axis < grid->dim; axis++) {
        site->grid.n[axis] /= 2;
        site->grid.length[axis] /= 2;
    }
    if (!site->on_device)
        return STARCELL_OK;
    TRY(create_field(site, &site->outbound, IN_STAGING));
    return create_field(site, &site->inbound, IN_STAGING);
}

void site_destroy(struct site *site)
{
    field_destroy(site->inbound);
    field_destroy(site->outbound);
}

int site_field(const struct site *site, struct field **field)
{
    return create_field(site, field, site->on_device ? ON_DEVICE : ON_HOST);
}

int site_host_field(const struct site *site, struct field **field)
{
    return create_field(site, field, ON_HOST);
}

int site_upload(const struct site *site, struct field *there, const struct field *host)
{
    struct field *to = site->on_device ? site->inbound : there;
    if (to != host)
        TRY(site->folded ? submit_fold(to, host) : submit_copy(to, host));
    TRY(site_expect(site));
    return to == there ? STARCELL_OK : submit_copy(there, to);
}

int site_download(const struct site *site, struct field *host, const struct field *there)
{
    const struct field *from = site->on_device ? site->inbound : there;
    if (from != there)
        TRY(submit_copy(site->inbound, there));
    if (from == host)
        return STARCELL_OK;
    return site->folded ? submit_unfold(host, from, 1) : submit_copy(host, from);
}

int site_show(const struct site *site, const struct field *there, const struct field **shown)
{
    *shown = site->on_device ? site->outbound : there;
    return site->on_device ? submit_copy(site->outbound, there) : STARCELL_OK;
}

int site_expect(const struct site *site)
{
    return site->on_device ? field_upload(site->inbound) : STARCELL_OK;
}
