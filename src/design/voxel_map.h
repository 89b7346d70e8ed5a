/* The way between a design-sized host field and voxel values on the device: across the bus through one pinned staging
 * field each way, and for a nodal design through the gather or the scatter. */
#ifndef STARCELL_DESIGN_VOXEL_MAP_H
#define STARCELL_DESIGN_VOXEL_MAP_H

#include "codelets/operator/element_matrix.h"
#include "runtime/field/field.h"

struct voxel_map {
    const struct element_matrix *element;
    struct field *nodes;               /* on the device; NULL for an element design */
    struct field *outgoing, *incoming; /* staging, as the host sees it; NULL without a GPU */
};

/* `voxels` is a device field. The map must be destroyed even after a failure. */
int voxel_map_create(struct voxel_map *map, const struct grid *grid, enum design_space space,
                     const struct element_matrix *element, const struct field *voxels, bool both_ways);
void voxel_map_destroy(struct voxel_map *map);

int submit_to_voxels(const struct voxel_map *map, struct field *voxels, const struct field *design);
/* result = addend + the transposed map of `voxels`. `addend` may be `result`. */
int submit_from_voxels(const struct voxel_map *map, struct field *result, const struct field *addend,
                       const struct field *voxels);

#endif
