/* Where the fields of a search live. That is the host, or the device, with two staging fields as the way between. For a
 * cell with mirror planes they may hold only the octant. What happens between searches takes whole cells on the host.
 * All fields hold one float64 per point. Every call is collective. */
#ifndef STARCELL_DESIGN_SITE_H
#define STARCELL_DESIGN_SITE_H

#include "runtime/field/field.h"

struct site_kind {
    bool on_device, folded;
};

struct site {
    struct context *context;
    struct grid grid; /* of its fields */
    bool on_device, folded;
    /* The host reads the first and writes the second, both tiled like its own fields. NULL for a site on the host. */
    struct field *outbound, *inbound;
};

/* `grid` is the whole cell's. The site must be destroyed even after a failure. */
int site_create(struct site *site, struct context *context, const struct grid *grid, struct site_kind kind);
void site_destroy(struct site *site);

/* Or else the host's whole fields serve it as they are. */
static inline bool site_is_apart(const struct site *site)
{
    return site->on_device || site->folded;
}

struct shape site_shape(const struct site *site);
int site_field(const struct site *site, struct field **field);
/* With the same points, but on the host. */
int site_host_field(const struct site *site, struct field **field);

/* Copies between a field of the site and a whole one on the host, unless they are the same. Both overwrite `inbound`.
 */
int site_upload(const struct site *site, struct field *there, const struct field *host);
int site_download(const struct site *site, struct field *host, const struct field *there);

/* Lets the host's workers read a field of the site, in `outbound` or where it is, until the next call. */
int site_show(const struct site *site, const struct field *there, const struct field **shown);
/* Starts what they are writing into `inbound` on its way. */
int site_expect(const struct site *site);

#endif
