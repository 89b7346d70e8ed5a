/* The edges of a voxel, each in a unit of its own. */
#ifndef STARCELL_IO_SCAN_LENGTHS_H
#define STARCELL_IO_SCAN_LENGTHS_H

#include "io/scan/reader.h"

struct length {
    double size; /* 0 if it is not given */
    char unit[UNIT_SIZE];
};

/* Gives the reader its spacing, in the unit of x. A length that makes no sense counts as not given. */
void reader_take_lengths(struct reader *reader, struct length lengths[3]);

#endif
