/* Reads the arrays that --fields writes for a small cell. */
#ifndef STARCELL_TESTS_PROGRAM_NAMED_ARRAYS_H
#define STARCELL_TESTS_PROGRAM_NAMED_ARRAYS_H

#include "tests/harness.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { XX, YY, ZZ, XY, YZ, XZ, COMPONENTS, MOST_VOXELS = 1024 };

static float values[MOST_VOXELS * COMPONENTS];

/* Returns the number of values. */
static inline size_t read_named_array(const char *path, const char *name)
{
    static char file[1 << 19];
    FILE *stream = fopen(path, "rb");
    REQUIRE(stream);
    const size_t size = fread(file, 1, sizeof file - 1, stream);
    REQUIRE(fclose(stream) == 0);
    char attribute[64];
    snprintf(attribute, sizeof attribute, "Name=\"%s\"", name);
    const char *declared = strstr(file, attribute), *data = strstr(file, "\n_");
    const char *offset = declared ? strstr(declared, "offset=\"") : NULL;
    REQUIRE(offset && data);
    data += 2 + strtol(offset + strlen("offset=\""), NULL, 10);
    uint64_t bytes = 0;
    memcpy(&bytes, data, sizeof bytes);
    REQUIRE(bytes <= sizeof values && data + sizeof bytes + bytes < file + size);
    memcpy(values, data + sizeof bytes, bytes);
    return bytes / sizeof(float);
}

#endif
