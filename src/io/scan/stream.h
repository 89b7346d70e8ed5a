/* The bytes of one array in a file, decoded from front to back. */
#ifndef STARCELL_IO_SCAN_STREAM_H
#define STARCELL_IO_SCAN_STREAM_H

#include "io/scan/items.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

enum coding {
    CODING_BINARY,
    CODING_BASE64,
    CODING_TEXT /* numbers, which come out as doubles */
};

enum packing {
    PACKING_NONE,
    PACKING_DEFLATE, /* gzip or zlib */
    PACKING_VTK,     /* after its size */
    PACKING_VTK_ZLIB,
    PACKING_VTK_LZ4,
    PACKING_VTK_LZMA
};

struct source {
    char path[PATH_MAX];
    uint64_t offset; /* in the file */
    uint64_t size;   /* once it is decoded */
    enum coding coding;
    enum packing packing;
    struct item_type word; /* of VTK's sizes */
    bool in_255ths;        /* the text gives bytes as fractions */
};

struct stream;

/* Refuses at once a file that is too short for the size. Close the stream also after a failure. */
int stream_open(struct stream **stream, const struct source *source);
/* `offset` does not lie before the end of the last read. */
int stream_read(struct stream *stream, uint64_t offset, unsigned char *bytes, size_t size);
/* Reads the rest of deflated data or of text, and refuses a wrong checksum or more than the size. */
int stream_finish(struct stream *stream);
/* NULL is allowed. */
void stream_close(struct stream *stream);

/* Reads the next number of a text. Returns false if something else comes. */
bool read_text_number(FILE *file, double *number);

#endif
