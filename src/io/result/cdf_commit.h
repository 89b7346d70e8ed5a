/* Changes the header of a CDF-5 file in place, so that the file is valid wherever the process is killed. A kill can
 * cut a write short, but only between pages. So the first page, which counts the records, is written last and alone.
 * netCDF-C writes in an order of its own, and often the count before the records. */
#ifndef STARCELL_IO_RESULT_CDF_COMMIT_H
#define STARCELL_IO_RESULT_CDF_COMMIT_H

#include "base/output.h"
#include "io/result/cdf_extent.h"

void cdf_set_records(struct cdf_header *header, uint64_t records);

/* For a header that differs from the file's only in its values. A reader finds no value newer than one that follows
 * it. With `to_disk`, all earlier writes reach the disk before the count does. */
int cdf_update_header(struct output *output, const struct cdf_header *header, bool to_disk);
/* For a header with the same dimensions and variables. Readers find the old one or the new one. Each must fit into half
 * of the bytes before the first record. */
int cdf_replace_header(struct output *output, const struct cdf_header *header, uint64_t first_record);

#endif
