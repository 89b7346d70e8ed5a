/* NRRD, whose header Teem reads. Teem would load all data at once, so it does that only for the rarer encodings. */
#include "base/path.h"
#include "io/scan/flat.h"
#include "io/scan/formats.h"
#include "io/scan/lengths.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <teem/nrrd.h>

enum { MOST_MIB_AT_ONCE = 512 };

/* Teem keeps its messages in one place for the whole process. */
static pthread_mutex_t teem_lock = PTHREAD_MUTEX_INITIALIZER;

struct nrrd_reader {
    struct flat_reader flat;
    Nrrd *nrrd;
    NrrdIoState *state;
};

static void release(struct reader *reader)
{
    struct nrrd_reader *file = (struct nrrd_reader *)reader;
    if (file->state && file->state->dataFile && file->state->dataFile != stdin)
        (void)fclose(file->state->dataFile);
    if (file->state)
        (void)nrrdIoStateNix(file->state);
    (void)nrrdNuke(file->nrrd);
}

/* The last of Teem's lines has the cause, after the name of a function. */
static int fail_in_teem(const char *name)
{
    char *lines = biffGetDone(NRRD), cause[300] = "";
    for (char *line = lines, *end = NULL; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        const char *colon = strstr(line, ": ");
        copy_printable(cause, sizeof cause, colon ? colon + 2 : line);
    }
    free(lines);
    return fail(STARCELL_ERR_FORMAT, "cannot read %s as NRRD: %s", name, cause);
}

static int load(struct nrrd_reader *file, NrrdIoState *state)
{
    const char *name = file->flat.reader.name;
    pthread_mutex_lock(&teem_lock);
    const int verbosity = nrrdStateVerboseIO;
    nrrdStateVerboseIO = 0;
    const int status = nrrdLoad(file->nrrd, strcmp(name, "-") == 0 ? "./-" : name, state) ? fail_in_teem(name) : 0;
    nrrdStateVerboseIO = verbosity;
    pthread_mutex_unlock(&teem_lock);
    return status;
}

static bool is_space(const Nrrd *nrrd, unsigned axis)
{
    const int kind = nrrd->axis[axis].kind;
    for (unsigned other = 0; other < nrrd->dim && nrrd->spaceDim > 0; other++)
        if (isnan(nrrd->axis[axis].spaceDirection[0]) && !isnan(nrrd->axis[other].spaceDirection[0]))
            return false;
    return kind == nrrdKindUnknown || kind == nrrdKindDomain || kind == nrrdKindSpace;
}

static int take_spacing(struct nrrd_reader *file, unsigned first)
{
    struct reader *reader = &file->flat.reader;
    const Nrrd *nrrd = file->nrrd;
    struct length lengths[3] = {{0}};
    double directions[3][NRRD_SPACE_DIM_MAX] = {{0}};
    for (int axis = 0; axis < reader->axes; axis++) {
        double spacing = NAN;
        const int kind = nrrdSpacingCalculate(nrrd, first + axis, &spacing, directions[axis]);
        const NrrdAxisInfo *info = &nrrd->axis[first + axis];
        const char *unit = kind == nrrdSpacingStatusDirection ? nrrd->spaceUnits[0] : info->units;
        if (isnan(spacing))
            spacing = (info->max - info->min) / (double)(info->size - (info->center == nrrdCenterNode));
        lengths[axis].size = spacing;
        copy_printable(lengths[axis].unit, UNIT_SIZE, unit ? unit : "");
        for (int other = 0; other < axis && kind == nrrdSpacingStatusDirection; other++) {
            double cosine = 0;
            for (unsigned d = 0; d < nrrd->spaceDim; d++)
                cosine += directions[axis][d] * directions[other][d];
            if (fabs(cosine) > 1e-3 && reader->shape[axis] > 1)
                return fail(STARCELL_ERR_FORMAT, "%s has axes that are not at right angles; resample it", reader->name);
        }
    }
    reader_take_lengths(reader, lengths);
    return STARCELL_OK;
}

/* Channels may come before the axes of space, and channels or time points after them. */
static int take_axes(struct nrrd_reader *file, struct layers *layers)
{
    const Nrrd *nrrd = file->nrrd;
    const unsigned first = !is_space(nrrd, 0);
    unsigned end = first;
    uint64_t shape[NRRD_DIM_MAX];
    for (; end < nrrd->dim && end < first + 3 && is_space(nrrd, end); end++)
        shape[end - first] = nrrd->axis[end].size;
    if (end + 1 < nrrd->dim ||
        (end < nrrd->dim && is_space(nrrd, end) && nrrd->axis[end].kind == nrrdKindUnknown && nrrd->axis[end].size > 1))
        return fail(STARCELL_ERR_FORMAT, "%s has %u axes, and its kinds do not tell which are those of space",
                    file->flat.reader.name, nrrd->dim);
    *layers = (struct layers){.count = {first ? (int64_t)(nrrd->axis[0].size & INT64_MAX) : 1,
                                        end < nrrd->dim ? (int64_t)(nrrd->axis[end].size & INT64_MAX) : 1}};
    TRY(reader_set_shape(&file->flat.reader, (int)(end - first), shape, NULL));
    return take_spacing(file, first);
}

static int visit_loaded(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor)
{
    (void)box;
    struct nrrd_reader *file = (struct nrrd_reader *)reader;
    if (!file->nrrd->data)
        TRY(load(file, NULL));
    const ptrdiff_t size = (ptrdiff_t)reader->type.size;
    if (nrrdElementNumber(file->nrrd) * nrrdElementSize(file->nrrd) != file->flat.source.size)
        return fail_changed(reader);
    struct patch patch = {.bytes = (unsigned char *)file->nrrd->data + file->flat.first * size, .type = reader->type};
    for (int axis = 0; axis < 3; axis++) {
        patch.box.count[axis] = reader->shape[axis];
        patch.strides[axis] = file->flat.strides[axis] * size;
    }
    return visitor.take(&patch, visitor.closure);
}

/* Returns false if only Teem can read the data. */
static bool locate_data(struct nrrd_reader *file)
{
    const NrrdIoState *state = file->state;
    struct source *source = &file->flat.source;
    const bool deflated = state->encoding == nrrdEncodingGzip && state->byteSkip == 0;
    if (!state->dataFile || state->dataFNFormat ||
        !(deflated || state->encoding == nrrdEncodingRaw || state->encoding == nrrdEncodingAscii))
        return false;
    if (state->dataFNArr->len > 0)
        (void)path_beside(file->flat.reader.name, state->dataFN[0], source->path);
    source->offset = (uint64_t)ftello(state->dataFile);
    source->coding = state->encoding == nrrdEncodingAscii ? CODING_TEXT : CODING_BINARY;
    source->packing = deflated ? PACKING_DEFLATE : PACKING_NONE;
    return true;
}

/* Teem clears its memory before it reads, which takes seconds. */
static int check_whole_size(const struct nrrd_reader *file)
{
    const NrrdIoState *state = file->state;
    const char *name = file->flat.reader.name;
    const double size = (double)file->flat.source.size, expansion = state->encoding->isCompression ? 1e5 : 1;
    struct stat data;
    if (state->dataFile && fstat(fileno(state->dataFile), &data) == 0 && size > expansion * (double)data.st_size)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: it cannot hold the values that its shape asks for", name);
    if (size > ldexp(MOST_MIB_AT_ONCE, 20))
        return fail(STARCELL_ERR_FORMAT, "%s declares over %d MiB; save that much in one file, raw or with gzip", name,
                    MOST_MIB_AT_ONCE);
    return STARCELL_OK;
}

int nrrd_open(struct reader **reader, const struct input *input, const char *wanted)
{
    TRY(flat_create(reader, sizeof(struct nrrd_reader), input->name, SCAN_VOLUME));
    struct nrrd_reader *file = (struct nrrd_reader *)*reader;
    (*reader)->release = release;
    file->nrrd = nrrdNew();
    file->state = nrrdIoStateNew();
    if (!file->nrrd || !file->state)
        return fail_memory();
    file->state->skipData = file->state->keepNrrdDataFileOpen = AIR_TRUE;
    TRY(load(file, file->state));
    const int type = file->nrrd->type;
    if (type == nrrdTypeBlock || file->state->dataFile == stdin)
        return fail(STARCELL_ERR_FORMAT, "%s does not hold numbers in a file", input->name);
    struct layers layers;
    TRY(take_axes(file, &layers));
    TRY(reader_choose_layer(*reader, &layers, NULL, wanted));
    const bool streams = locate_data(file);
    const struct item_type item = {!nrrdTypeIsIntegral[type]  ? 'f'
                                   : nrrdTypeIsUnsigned[type] ? 'u'
                                                              : 'i',
                                   nrrdTypeSize[type],
                                   file->state->endian != airEndianUnknown && file->state->endian != airMyEndian()};
    TRY(flat_lay_out(&file->flat, item, FIRST_AXIS_FASTEST, &layers));
    if (streams)
        return flat_check_end(&file->flat);
    (*reader)->visit = visit_loaded;
    return check_whole_size(file);
}
