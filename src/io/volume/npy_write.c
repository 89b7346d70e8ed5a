#include "io/volume/npy.h"

#include "base/output.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct npy_writer {
    struct output output;
    struct grid grid;
    int planes;
};

static int write_header(struct npy_writer *writer)
{
    enum { PREAMBLE_SIZE = 10, HEADER_SIZE = 128 }; /* NumPy aligns the data to 64 bytes */
    char header[HEADER_SIZE + 1] = {'\223', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_SIZE - PREAMBLE_SIZE, 0};
    const int *n = writer->grid.n;
    char depth[16] = "";
    if (writer->grid.dim == 3)
        (void)snprintf(depth, sizeof depth, ", %d", n[2]);
    const int end = PREAMBLE_SIZE + snprintf(header + PREAMBLE_SIZE, sizeof header - PREAMBLE_SIZE,
                                             "{'descr': '%cf8', 'fortran_order': False, 'shape': (%d, %d%s), }",
                                             __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', n[0], n[1], depth);
    memset(header + end, ' ', (size_t)(HEADER_SIZE - end));
    header[HEADER_SIZE - 1] = '\n';
    return output_write(&writer->output, header, HEADER_SIZE);
}

int npy_create(struct npy_writer **writer, const char *path, const struct grid *grid)
{
    *writer = NULL;
    struct npy_writer *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory();
    created->grid = *grid;
    int status = output_open(&created->output, path);
    if (status == STARCELL_OK)
        status = write_header(created);
    if (status == STARCELL_OK)
        *writer = created;
    else
        npy_destroy(created);
    return status;
}

int npy_write(struct npy_writer *writer, const double *values, int first, int count)
{
    TRY(output_check_planes(&writer->output, writer->planes, writer->grid.n[0], first, count));
    TRY(output_write(&writer->output, values, (size_t)count * grid_plane_points(&writer->grid) * sizeof *values));
    writer->planes += count;
    return STARCELL_OK;
}

int npy_finish(struct npy_writer *writer)
{
    TRY(output_check_complete(&writer->output, writer->planes, writer->grid.n[0]));
    return output_publish(&writer->output);
}

void npy_destroy(struct npy_writer *writer)
{
    if (writer)
        output_close(&writer->output);
    free(writer);
}
