/* A report on a cell, as one HTML file without scripts or links. */
#ifndef STARCELL_IO_EXPORT_PAGE_H
#define STARCELL_IO_EXPORT_PAGE_H

#include "io/export/picture.h"
#include "io/export/sink.h"
#include "physics/phases.h"

#include <jansson.h>
#include <stdbool.h>

enum page_column { COLUMN_TARGET, COLUMN_DESIGN, COLUMN_SOLID, PAGE_COLUMNS };
enum { PAGE_DIRECTIONS = 180, PAGE_PLANES = 3 };

struct page_row {
    char name[64];
    double values[PAGE_COLUMNS]; /* NAN where there is none */
};

struct page_tensor {
    bool present, has_moduli; /* a target with free entries has none */
    struct voigt_matrix stiffness;
    /* Young's modulus once round the planes x-y, x-z and y-z, from the first axis towards the second. */
    double young[PAGE_PLANES][PAGE_DIRECTIONS];
};

/* The texts may hold any bytes. */
struct page {
    const char *name, *settings, *remark;
    const char *verdict; /* NULL without a target */
    bool verdict_holds, is_unconverged;
    const struct block *block;
    bool is_part;                /* in the place of the 0/1 cell */
    const struct phases *phases; /* of a composite in that place, or NULL */
    const struct phase_values *shares;
    struct picture picture;
    const struct stress_paint *paint; /* of the picture, or NULL */
    const char *legend;               /* says what the paint shows */
    const json_t *strength;           /* that member of the report, or NULL */
    const struct page_row *rows;
    size_t row_count;
    struct page_tensor tensors[PAGE_COLUMNS];
    const double *objectives; /* of the accepted steps */
    size_t step_count;
};

int page_write(const char *path, const struct page *page);
/* Everything up to the heading, for any page in this look. */
void page_begin(struct sink *sink, const char *title, const char *more_style);

#endif
