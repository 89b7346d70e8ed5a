/* Reads the last whole frame of a NetCDF result of starcell or muTopOpt, or one cell of a family. */
#ifndef STARCELL_IO_RESULT_RESULT_READ_H
#define STARCELL_IO_RESULT_RESULT_READ_H

#include "base/family.h"
#include "base/input.h"
#include "settings/settings.h"

/* The version is raised when a file would be misread by earlier releases. A file has the lowest one that suits it. */
enum { RESULT_FORMAT_VOXELS = 1, RESULT_FORMAT_PART = 2, RESULT_FORMAT_LATEST = RESULT_FORMAT_PART };

struct result_reader;

int result_reader_open(struct result_reader **reader, const struct input *input, enum input_format format,
                       struct grid *grid);
/* NULL unless the frames are the members of a family. */
const struct family *result_reader_family(const struct result_reader *reader);
/* Makes the calls below give the family's cell at a value that it holds. Until then they have none to give. */
void result_reader_choose(struct result_reader *reader, double value);
int result_reader_read(const struct result_reader *reader, double *values, int first, int count);
bool result_reader_has_level_set(const struct result_reader *reader);
int result_reader_read_level_set(const struct result_reader *reader, double *values, int first, int count);
/* As design_recorded_settings. */
int result_reader_settings(const struct result_reader *reader, struct settings *settings);

/* The caller frees both, also after a failure. */
struct run_record {
    char *control;      /* NULL if the file has none */
    double *objectives; /* of the accepted steps */
    size_t step_count;
    int stages_left; /* after the one that made the last frame; -1 if the file does not tell */
    bool converged;
    double widths[2]; /* as in struct result_outcome; 0 or NAN if the file does not tell */
};
int result_reader_record(const struct result_reader *reader, struct run_record *record);

/* NULL is allowed. */
void result_reader_close(struct result_reader *reader);

#endif
