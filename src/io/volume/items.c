#include "io/volume/items.h"

#include "io/volume/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const bool host_is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

const char *item_type_parse(const char *text, struct item_type *type)
{
    type->swapped = *text == (host_is_big_endian ? '<' : '>');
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
    return number_value((struct number_type){type.kind == 'u' ? NUMBER_UNSIGNED : NUMBER_SIGNED, (int)type.size,
                                             type.swapped != host_is_big_endian},
                        bytes);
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
    CONVERT_IF('i', int32_t, stored)
    CONVERT_IF('i', int64_t, stored)
    for (size_t i = 0; i < count; i++)
        values[i] = item_value(bytes + (ptrdiff_t)i * stride, type);
}
