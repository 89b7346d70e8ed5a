/* What the formats of the export command share. */
#ifndef STARCELL_COMMANDS_EXPORT_H
#define STARCELL_COMMANDS_EXPORT_H

#include "commands/job.h"
#include "geometry/block.h"
#include "geometry/measure.h"
#include "io/export/picture.h"
#include "io/volume/npy.h"

#include <stdlib.h>

struct conversion {
    const char *design, *output;
    const struct format *format;
    struct block block;
    struct grading grading; /* of the block, with --grade */
    double *stored;         /* values as the file has them */

    /* For the formats that need solves. */
    struct material material; /* of the 0/1 cell, or the composite */
    struct evaluation grey, solid;
    struct evaluation prism;  /* see struct card */
    struct geometry geometry; /* of a part; of a 0/1 cell, only the pieces */
    bool has_grey;

    /* For pictures of a plan with stresses. */
    struct strength strength;
    struct stress_paint paint;
    char legend[256];
};

/* NULL unless the picture shows a stress. */
static inline const struct stress_paint *export_paint(const struct conversion *conversion)
{
    return conversion->paint.map ? &conversion->paint : NULL;
}

static inline int export_allocate(double **values, size_t count)
{
    *values = calloc(count, sizeof(double));
    return *values ? STARCELL_OK
                   : fail(STARCELL_ERR_RESOURCES, "export needs %zu bytes at once, and there is too little memory",
                          count * sizeof(double));
}

/* Nothing below is collective. For these two the block holds margins, and for the second it is 2D. */
int export_mesh(struct job *job, struct conversion *conversion, starcell_report *report);
int export_outline(struct job *job, struct conversion *conversion, starcell_report *report);
/* For these two the block holds the values for the picture. The first paints it if the strength has a map. */
int export_choose_paint(struct conversion *conversion, starcell_report *report);
int export_page(struct job *job, const struct conversion *conversion, starcell_report *report);

/* Reads and checks --grade, and makes the block a graded one of at most so many voxels along an axis. */
int export_take_grading(const struct job *job, struct conversion *conversion, int most_voxels, starcell_report *report);
/* Gives that block its values. */
int export_load_members(struct job *job, struct block *block);
/* Refuses an output of this size unless its disk has the room. */
int export_check_disk(const struct conversion *conversion, double bytes);
/* Loads the members, and writes 1 for each voxel whose centre is solid. */
int export_graded_voxels(struct job *job, struct conversion *conversion, struct npy_writer *writer);

#endif
