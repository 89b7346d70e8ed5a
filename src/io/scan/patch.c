#include "io/scan/patch.h"

bool patch_clip(struct patch *patch, const struct voxel_box *box)
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t before = box->first[axis] - least_of(patch->box.first[axis], box->first[axis]);
        const int64_t count =
            least_of(box_end(&patch->box, axis), box_end(box, axis)) - patch->box.first[axis] - before;
        if (count <= 0)
            return false;
        patch->bytes += before * patch->strides[axis];
        patch->box.first[axis] += before;
        patch->box.count[axis] = count;
    }
    return true;
}

void patch_convert(struct patch patch, const double *table, const struct voxel_box *box, double *values)
{
    if (!patch_clip(&patch, box))
        return;
    const int64_t steps[] = {box->count[1] * box->count[2], box->count[2], 1};
    for (int axis = 0; axis < 3; axis++)
        values += (patch.box.first[axis] - box->first[axis]) * steps[axis];
    const int run = box->count[2] > 1 ? 2 : 1, across = 3 - run;
    /* With x inside, the next run of a patch whose x is fastest is still in the cache. */
    for (int64_t j = 0; j < patch.box.count[across]; j++)
        for (int64_t i = 0; i < patch.box.count[0]; i++) {
            double *to = values + i * steps[0] + j * steps[across];
            const unsigned char *from = patch.bytes + i * patch.strides[0] + j * patch.strides[across];
            if (table)
                items_look_up(to, from, patch.strides[run], (size_t)patch.box.count[run], patch.type.size, table);
            else
                items_convert(to, from, patch.strides[run], (size_t)patch.box.count[run], patch.type);
        }
}
