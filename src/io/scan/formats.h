/* The readers. Close one also after a failure. `wanted` is the text of --array, or NULL. */
#ifndef STARCELL_IO_SCAN_FORMATS_H
#define STARCELL_IO_SCAN_FORMATS_H

#include "base/input.h"
#include "io/scan/reader.h"

typedef int reader_opener(struct reader **reader, const struct input *input, const char *wanted);
reader_opener npy_open, vti_open, vtk_open, nrrd_open, metaimage_open, hdf5_open, tiff_open, png_open, bmp_open;

/* A folder of PNG, TIFF or BMP slices, in the numerical order of their names. */
int folder_open(struct reader **reader, const char *path, const char *wanted);
/* The array must outlive the reader. */
int array_open(struct reader **reader, const struct starcell_array *array);

/* What stands in for the header of a file that has none. */
struct raw_header {
    int axes;
    uint64_t shape[3];
    struct item_type type;
};
int raw_open(struct reader **reader, const struct input *input, const struct raw_header *header);

/* MetaImage has no signature. */
bool metaimage_recognize(const struct input *input);
/* Whether a file of HDF5 is to be opened as a NetCDF result: it has NetCDF's variable density, or cannot be opened at
 * all. */
bool hdf5_is_result(const struct input *input);

#endif
