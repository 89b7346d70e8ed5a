/* What a page shows of a cell's strength. */
#ifndef STARCELL_IO_EXPORT_PAGE_STRENGTH_H
#define STARCELL_IO_EXPORT_PAGE_STRENGTH_H

#include "io/export/page.h"
#include "io/export/sink.h"

/* The caption of a picture that has a paint. */
void page_print_legend(struct sink *sink, const struct page *page);
void page_print_strength(struct sink *sink, const json_t *strength);

#endif
