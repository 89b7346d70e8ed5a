#include "io/scan/items.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

const char *item_type_parse(const char *text, struct item_type *type)
{
    type->swapped = *text == (HOST_IS_BIG_ENDIAN ? '<' : '>');
    text += *text && strchr("<>|=", *text);
    type->kind = *text;
    if (!type->kind || !strchr("biuf", type->kind))
        return NULL;
    char *end = NULL;
    const size_t size = type->size = strtoul(text + 1, &end, 10);
    const bool wide = size == 2 || size == 4 || size == 8;
    if (type->kind == 'f')
        return wide || size == sizeof(long double) ? end : NULL;
    return size == 1 || (wide && type->kind != 'b') ? end : NULL;
}

bool item_type_find(const struct named_type *types, const char *name, bool big_endian, struct item_type *type)
{
    while (types->name && strcasecmp(types->name, name) != 0)
        types++;
    *type = (struct item_type){types->kind, types->size, big_endian != HOST_IS_BIG_ENDIAN};
    return types->name != NULL;
}

bool item_type_of_numpy(const char *text, struct item_type *type)
{
    static const struct named_type types[] = {
        {"bool", 'b', 1},    {"uint8", 'u', 1},   {"int8", 'i', 1},   {"uint16", 'u', 2}, {"int16", 'i', 2},
        {"uint32", 'u', 4},  {"int32", 'i', 4},   {"uint64", 'u', 8}, {"int64", 'i', 8},  {"float16", 'f', 2},
        {"float32", 'f', 4}, {"float64", 'f', 8}, {"double", 'f', 8}, {NULL, 0, 0}};
    if (item_type_find(types, text, false, type))
        return true;
    const char *end = item_type_parse(text, type);
    type->swapped = (*text == '>') != HOST_IS_BIG_ENDIAN;
    return end && !*end;
}

static double half_value(unsigned bits)
{
    const int exponent = (int)(bits >> 10U & 0x1FU);
    const double fraction = bits & 0x3FFU;
    double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 0x1F)
        magnitude = fraction == 0 ? INFINITY : NAN;
    return bits & 0x8000U ? -magnitude : magnitude;
}

static double real_value(const unsigned char *bytes, struct item_type type)
{
    union {
        unsigned char bytes[MAX_ITEM_SIZE];
        uint16_t half;
        float single;
        double twice;
        long double extended;
    } item = {{0}};
    for (size_t b = 0; b < type.size; b++)
        item.bytes[b] = bytes[type.swapped ? type.size - 1 - b : b];
    if (type.size == sizeof item.twice)
        return item.twice;
    if (type.size == sizeof item.single)
        return item.single;
    return type.size == sizeof item.half ? half_value(item.half) : (double)item.extended;
}

double item_value(const unsigned char *bytes, struct item_type type)
{
    if (type.kind == 'f')
        return real_value(bytes, type);
    if (type.kind == 'b')
        return *bytes != 0;
    uint64_t bits = 0;
    for (size_t b = 0; b < type.size; b++)
        bits = bits << 8 | bytes[type.swapped != HOST_IS_BIG_ENDIAN ? b : type.size - 1 - b];
    const uint64_t sign = UINT64_C(1) << ((8 * type.size - 1) & 63);
    return type.kind == 'u' ? (double)bits : (double)(int64_t)((bits ^ sign) - sign);
}

/* The usual types get a loop of their own, which is as fast as memory. */
#define CONVERT_IF(item_kind, item, value)                                                                             \
    if (type.kind == (item_kind) && type.size == sizeof(item) && !type.swapped) {                                      \
        for (size_t i = 0; i < count; i++) {                                                                           \
            item stored;                                                                                               \
            memcpy(&stored, bytes + (ptrdiff_t)i * stride, sizeof stored);                                             \
            values[i] = (double)(value);                                                                               \
        }                                                                                                              \
        return;                                                                                                        \
    }

void items_convert(double *values, const unsigned char *bytes, ptrdiff_t stride, size_t count, struct item_type type)
{
    CONVERT_IF('f', double, stored)
    CONVERT_IF('f', float, stored)
    CONVERT_IF('b', uint8_t, stored != 0)
    CONVERT_IF('u', uint8_t, stored)
    CONVERT_IF('u', uint16_t, stored)
    CONVERT_IF('i', int16_t, stored)
    CONVERT_IF('u', uint32_t, stored)
    CONVERT_IF('i', int32_t, stored)
    CONVERT_IF('i', int64_t, stored)
    for (size_t i = 0; i < count; i++)
        values[i] = item_value(bytes + (ptrdiff_t)i * stride, type);
}

double pattern_value(unsigned pattern, struct item_type type)
{
    const uint16_t wide = (uint16_t)pattern;
    unsigned char bytes[MAX_ITEM_SIZE] = {(unsigned char)pattern};
    if (type.size == sizeof wide)
        memcpy(bytes, &wide, sizeof wide);
    return item_value(bytes, type);
}

void items_look_up(double *values, const unsigned char *bytes, ptrdiff_t stride, size_t count, size_t size,
                   const double *table)
{
    if (size == 1)
        for (size_t i = 0; i < count; i++)
            values[i] = table[bytes[(ptrdiff_t)i * stride]];
    else
        for (size_t i = 0; i < count; i++)
            values[i] = table[item_pattern(bytes + (ptrdiff_t)i * stride, sizeof(uint16_t))];
}

void items_swap(unsigned char *bytes, size_t count, size_t size)
{
    for (; count > 0 && size > 1; count--, bytes += size)
        for (size_t b = 0; b < size / 2; b++) {
            const unsigned char first = bytes[b];
            bytes[b] = bytes[size - 1 - b];
            bytes[size - 1 - b] = first;
        }
}

bool parse_number_list(const char *text, size_t length, int count, double *values)
{
    const char *const end = text + length;
    for (int v = 0; v < count; v++) {
        char *after = NULL;
        values[v] = strtod(text, &after);
        if (after == text || after > end || !isfinite(values[v]))
            return false;
        text = after;
    }
    return text + strspn(text, " \t\r\n") >= end;
}
