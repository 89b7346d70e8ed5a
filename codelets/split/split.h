/* Split levels: coarse multigrid levels on which a node has one copy for each connected part of the solid round it,
 * and a cell one piece for each set of copies that its solid hangs on. Struts that only lie near each other then move
 * apart on the coarse levels too.
 *
 * The first copies form an ordinary vector, and the pieces that touch only those an ordinary scale, so the kernels of
 * operator.h and transfer.h do most of the work. The codelets here add what the further copies change. */
#ifndef STARCELL_CODELETS_SPLIT_SPLIT_H
#define STARCELL_CODELETS_SPLIT_SPLIT_H

#include "codelets/multigrid/level_vector.h"
#include "codelets/operator/operator.h"
#include "codelets/split/split_layout.h"

/* `fine` is the cells of a split level, or the float32 scale of the finest one. `labels` has label_components, and
 * the tiling that tiling_coarsen gives. It comes to say which coarse copy each fine copy follows. */
int submit_split_labels(struct field *labels, const struct field *fine, struct split_levels levels);
/* `cells` has cell_components, and is tiled like the labels. */
int submit_split_cells(struct field *cells, const struct field *labels, const struct field *fine,
                       struct split_levels levels);

struct split_matrix {
    const struct dense_element *element; /* must outlive the tasks */
    const struct field *cells;
    struct field *scale, *inverse_diagonal; /* of the first copies */
    struct field *links;                    /* has link_components */
};

/* Derives the other fields from the cells. With a single copy per node, the last two may be NULL. */
int submit_split_diagonal(const struct split_matrix *matrix);

struct split_step {
    enum operator_mode mode; /* not a product; a residual has the factor 1 */
    struct level_vector load, x;
    const struct jacobi_step *steps; /* one for smoothing, and two for presmoothing, which needs no x */
};

/* Each of these completes what its namesake has just done with the first copies. */
int submit_split_operator(struct level_vector out, const struct split_matrix *matrix, const struct split_step *step);
int submit_split_restrict(struct level_vector coarse, const struct field *labels, struct level_vector fine,
                          struct split_levels levels);
int submit_split_prolong(struct level_vector fine, const struct field *labels, struct level_vector coarse,
                         struct split_levels levels);

#endif
