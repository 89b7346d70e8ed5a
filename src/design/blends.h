/* The parts whose level sets lie between those of two others. Every call is collective. */
#ifndef STARCELL_DESIGN_BLENDS_H
#define STARCELL_DESIGN_BLENDS_H

#include "design/score.h"

/* With a share outside [0, 1] it extrapolates. */
int submit_blend(struct field *blend, const struct field *from, const struct field *to, double share);

struct blends {
    const struct field *from, *to, *masks;
    struct field *level_set, *cell; /* are overwritten */
};

/* Sets the least widths of all the blends, and the first flaw of their shapes. It takes no solve. */
int blends_score_shapes(struct part_score *worst, const struct plan *plan, const struct blends *blends);

#endif
