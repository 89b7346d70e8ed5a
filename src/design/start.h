/* Designs to start from. All fields come from field_create_host. Every call is collective, and the values depend on
 * neither the tiling nor the number of ranks. */
#ifndef STARCELL_DESIGN_START_H
#define STARCELL_DESIGN_START_H

#include "base/grid.h"
#include "runtime/field/field.h"

struct settings;

/* Writes the settings' uniform, random or filtered_random start on `grid`. A source that is a file is an error. */
int start_generate(struct field *design, const struct grid *grid, const struct settings *settings);

struct design_spread {
    double mean, deviation; /* of the population */
};
int design_spread(const struct field *design, struct design_spread *spread);
/* Shifts and scales a design to this spread, and then clips it to [0, 1]. A uniform design is only shifted. */
int design_set_spread(struct field *design, struct design_spread spread);

/* Writes `from` on another grid of the same dimension: a periodic linear interpolant along the axes that are refined,
 * and a local mean along those that are coarsened, so the values stay within the range of `from`. A value lies on its
 * node or at its voxel's centre, according to the design space. Cell lengths play no part. Returns before the tasks
 * run. */
int submit_resample(struct field *to, const struct grid *to_grid, enum design_space to_space, const struct field *from,
                    const struct grid *from_grid, enum design_space from_space);

#endif
