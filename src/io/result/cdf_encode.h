/* The bytes of a CDF-5 file whose variables all lie in records. netCDF-C would write them in an order of its own, and
 * often the count of the records before the records. */
#ifndef STARCELL_IO_RESULT_CDF_ENCODE_H
#define STARCELL_IO_RESULT_CDF_ENCODE_H

#include <netcdf.h>
#include <stdbool.h>
#include <stdint.h>

enum cdf_list { CDF_ABSENT = 0, CDF_DIMENSIONS = 10, CDF_VARIABLES = 11, CDF_ATTRIBUTES = 12 };

/* Start from {0}, and free the bytes. */
struct cdf_header {
    unsigned char *bytes;
    size_t size;
    bool failed;            /* memory ran out */
    size_t list;            /* where the length of the open list is */
    size_t attributes;      /* the same for the global attributes */
    uint64_t next_variable; /* its offset in the file */
};

/* After this come the dimensions, the attributes and the variables, each as a list. */
void cdf_begin(struct cdf_header *header, uint64_t records, uint64_t first_record);
void cdf_begin_list(struct cdf_header *header, enum cdf_list list);
/* Returns its index. */
int cdf_put_dimension(struct cdf_header *header, const char *name, int length);
void cdf_put_text(struct cdf_header *header, const char *name, const char *text);
void cdf_put_numbers(struct cdf_header *header, const char *name, nc_type type, size_t count, const double *values);

struct cdf_variable {
    const char *name;
    nc_type type;
    int axes, dimensions[4];
    uint64_t values;  /* in one record */
    const char *unit; /* or NULL */
};
void cdf_put_variable(struct cdf_header *header, const struct cdf_variable *variable);

/* The start of `header`, with a further first attribute. Its value covers the file up to the offset `rest`, where the
 * header's own attributes and variables must then follow. */
struct cdf_header cdf_detour(const struct cdf_header *header, uint64_t rest);

/* The types are NC_INT, NC_FLOAT and NC_DOUBLE. */
size_t cdf_type_size(nc_type type);
void cdf_encode(void *bytes, nc_type type, size_t count, const double *values);

#endif
