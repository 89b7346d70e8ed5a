#include "io/result/cdf_encode.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

size_t cdf_type_size(nc_type type)
{
    return type == NC_DOUBLE ? sizeof(double) : sizeof(float);
}

void cdf_encode(void *bytes, nc_type type, size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++) {
        union {
            double real;
            float single;
            uint64_t long_word;
            uint32_t word;
        } number = {.real = values[i]};
        if (type == NC_DOUBLE) {
            number.long_word = htobe64(number.long_word);
            memcpy((char *)bytes + i * sizeof(double), &number, sizeof(double));
            continue;
        }
        if (type == NC_FLOAT)
            number.single = (float)values[i];
        else
            number.word = (uint32_t)(int32_t)values[i];
        number.word = htobe32(number.word);
        memcpy((char *)bytes + i * sizeof(float), &number, sizeof(float));
    }
}

/* Adds zeros up to a whole word. NULL if memory has run out. */
static void *extend(struct cdf_header *header, size_t size)
{
    const size_t padded = (size + 3) / 4 * 4;
    unsigned char *grown = header->failed ? NULL : realloc(header->bytes, header->size + padded);
    header->failed = !grown;
    if (!grown)
        return NULL;
    header->bytes = grown;
    header->size += padded;
    return memset(grown + header->size - padded, 0, padded);
}

static void put_bytes(struct cdf_header *header, const void *bytes, size_t size)
{
    void *place = extend(header, size);
    if (place)
        memcpy(place, bytes, size);
}

static void put_word(struct cdf_header *header, int value)
{
    put_bytes(header, &(uint32_t){htobe32((uint32_t)value)}, sizeof(uint32_t));
}

static void put_count(struct cdf_header *header, uint64_t value)
{
    put_bytes(header, &(uint64_t){htobe64(value)}, sizeof value);
}

static void put_string(struct cdf_header *header, const char *text)
{
    put_count(header, strlen(text));
    put_bytes(header, text, strlen(text));
}

/* Returns its index in the open list. */
static int begin_entry(struct cdf_header *header, const char *name)
{
    put_string(header, name);
    if (header->failed)
        return 0;
    uint64_t stored = 0;
    memcpy(&stored, header->bytes + header->list, sizeof stored);
    const uint64_t index = be64toh(stored);
    memcpy(header->bytes + header->list, &(uint64_t){htobe64(index + 1)}, sizeof stored);
    return (int)index;
}

void cdf_begin(struct cdf_header *header, uint64_t records, uint64_t first_record)
{
    put_bytes(header, "CDF\5", 4);
    put_count(header, records);
    header->next_variable = first_record;
}

void cdf_begin_list(struct cdf_header *header, enum cdf_list list)
{
    put_word(header, list);
    header->list = header->size;
    if (list == CDF_ATTRIBUTES && header->attributes == 0)
        header->attributes = header->list;
    put_count(header, 0);
}

int cdf_put_dimension(struct cdf_header *header, const char *name, int length)
{
    const int index = begin_entry(header, name);
    put_count(header, (uint64_t)length);
    return index;
}

void cdf_put_text(struct cdf_header *header, const char *name, const char *text)
{
    begin_entry(header, name);
    put_word(header, NC_CHAR);
    put_string(header, text);
}

void cdf_put_numbers(struct cdf_header *header, const char *name, nc_type type, size_t count, const double *values)
{
    begin_entry(header, name);
    put_word(header, type);
    put_count(header, count);
    void *place = extend(header, count * cdf_type_size(type));
    if (place)
        cdf_encode(place, type, count, values);
}

void cdf_put_variable(struct cdf_header *header, const struct cdf_variable *variable)
{
    begin_entry(header, variable->name);
    put_count(header, (uint64_t)variable->axes);
    for (int axis = 0; axis < variable->axes; axis++)
        put_count(header, (uint64_t)variable->dimensions[axis]);
    const size_t variables = header->list;
    cdf_begin_list(header, variable->unit ? CDF_ATTRIBUTES : CDF_ABSENT);
    if (variable->unit)
        cdf_put_text(header, "unit", variable->unit);
    header->list = variables;
    const uint64_t size = variable->values * cdf_type_size(variable->type);
    put_word(header, variable->type);
    put_count(header, size);
    put_count(header, header->next_variable);
    header->next_variable += size;
}

struct cdf_header cdf_detour(const struct cdf_header *header, uint64_t rest)
{
    struct cdf_header detour = {.list = header->attributes};
    put_bytes(&detour, header->bytes, header->attributes + sizeof(uint64_t));
    begin_entry(&detour, "starcell_padding");
    put_word(&detour, NC_BYTE);
    put_count(&detour, rest - (detour.size + sizeof(uint64_t)));
    return detour;
}
