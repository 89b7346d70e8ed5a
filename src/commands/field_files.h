/* Host fields from and to files. Each rank reads its own slabs, and rank 0 writes the planes as they stream by. All
 * calls are collective. */
#ifndef STARCELL_COMMANDS_FIELD_FILES_H
#define STARCELL_COMMANDS_FIELD_FILES_H

#include "io/volume/view.h"
#include "runtime/field/field.h"

/* The field is on the file's grid. */
int field_load(struct field *field, struct design_file *file);
int field_load_view(struct field *field, struct view *view);
/* Writes a .npy array. */
int field_save(const struct field *field, const struct grid *grid, const char *path);

#endif
