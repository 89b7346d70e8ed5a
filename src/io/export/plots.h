/* The plots of a page, as inline SVG. */
#ifndef STARCELL_IO_EXPORT_PLOTS_H
#define STARCELL_IO_EXPORT_PLOTS_H

#include "io/export/page.h"
#include "io/export/sink.h"

/* A polar plot of Young's modulus in one plane. All planes get the same scale. */
void plot_directions(struct sink *sink, const struct page_tensor tensors[PAGE_COLUMNS], int plane);
/* The objective by step, on a logarithmic axis. */
void plot_history(struct sink *sink, const double *objectives, size_t count);

#endif
