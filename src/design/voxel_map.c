#include "design/voxel_map.h"

#include "base/error.h"
#include "codelets/operator/corner_sum.h"
#include "codelets/vector/add.h"
#include "runtime/context.h"
#include "runtime/task/copy.h"

/* In many slabs, so that all CPU workers fill or empty it while other slabs cross the bus. */
static int create_staging(struct field **staging, struct context *context, struct tiling *tiling,
                          const struct grid *grid)
{
    return field_create_tiled(staging, context, tiling, grid_shape(grid, 1, PRECISION_DOUBLE), IN_STAGING);
}

int voxel_map_create(struct voxel_map *map, const struct grid *grid, enum design_space space,
                     const struct element_matrix *element, const struct field *voxels, bool both_ways)
{
    *map = (struct voxel_map){.element = element};
    if (space == DESIGN_NODAL)
        TRY(field_create_like(&map->nodes, voxels, 1, PRECISION_DOUBLE));
    if (context_has_gpu(field_context(voxels)))
        TRY(create_staging(&map->outgoing, field_context(voxels), field_upload_tiling(field_context(voxels), grid),
                           grid));
    return context_has_gpu(field_context(voxels)) && both_ways
               ? create_staging(&map->incoming, field_context(voxels), field_host_tiling(field_context(voxels), grid),
                                grid)
               : STARCELL_OK;
}

void voxel_map_destroy(struct voxel_map *map)
{
    field_destroy(map->incoming);
    field_destroy(map->outgoing);
    field_destroy(map->nodes);
}

int submit_to_voxels(const struct voxel_map *map, struct field *voxels, const struct field *design)
{
    if (map->outgoing) {
        TRY(submit_copy(map->outgoing, design));
        TRY(field_upload(map->outgoing));
    }
    TRY(submit_copy(map->nodes ? map->nodes : voxels, map->outgoing ? map->outgoing : design));
    return map->nodes ? submit_gather(voxels, map->nodes, map->element) : STARCELL_OK;
}

int submit_from_voxels(const struct voxel_map *map, struct field *result, const struct field *addend,
                       const struct field *voxels)
{
    const struct field *on_device = map->nodes ? map->nodes : voxels;
    if (map->nodes)
        TRY(submit_scatter(map->nodes, voxels, map->element));
    if (map->incoming)
        TRY(submit_copy(map->incoming, on_device));
    return submit_add(result, addend, map->incoming ? map->incoming : on_device);
}
