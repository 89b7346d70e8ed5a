/* A .npy array with one value for each cell of a block. */
#ifndef STARCELL_IO_VOLUME_CELL_VALUES_H
#define STARCELL_IO_VOLUME_CELL_VALUES_H

struct cell_values {
    int axes;       /* as the file has them: `dim`, or 1 for a row along x */
    int cells[3];   /* 1 along further axes */
    double *values; /* in C order; the caller frees them, also after a failure */
};

/* Refuses more than `most` cells along an axis before it reads the values. */
int cell_values_read(struct cell_values *read, const char *path, int dim, const int most[3]);

#endif
