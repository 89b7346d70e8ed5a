/* Decodes one data array of a VTK XML file. */
#ifndef STARCELL_IO_VOLUME_VTI_DATA_H
#define STARCELL_IO_VOLUME_VTI_DATA_H

#include "io/volume/number.h"

#include <stddef.h>

struct vti_data {
    const char *name;        /* of the file */
    const char *start, *end; /* from the array's first byte to the file's end */
    enum { VTI_ASCII, VTI_BASE64, VTI_RAW } encoding;
    bool compressed; /* by zlib */
    struct number_type type, header_type;
    size_t count;
};

typedef void vti_value_visitor(double value, void *closure);

/* Visits the `count` values in order. */
int vti_decode(const struct vti_data *data, vti_value_visitor *visit, void *closure);

#endif
