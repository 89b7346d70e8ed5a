/* Numbers as files store them. */
#ifndef STARCELL_IO_VOLUME_NUMBER_H
#define STARCELL_IO_VOLUME_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

struct number_type {
    enum { NUMBER_UNSIGNED, NUMBER_SIGNED, NUMBER_REAL } kind;
    int size; /* 1, 2, 4 or 8 bytes; 4 or 8 if it is real */
    bool big_endian;
};

static inline uint64_t number_bits(struct number_type type, const unsigned char *bytes)
{
    uint64_t bits = 0;
    for (int b = 0; b < type.size; b++)
        bits = bits << 8 | bytes[type.big_endian ? b : type.size - 1 - b];
    return bits;
}

static inline double number_value(struct number_type type, const unsigned char *bytes)
{
    const union {
        uint64_t bits;
        double value;
    } wide = {number_bits(type, bytes)};
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    if (type.kind == NUMBER_REAL)
        return type.size == 4 ? narrow.value : wide.value;
    if (type.kind == NUMBER_UNSIGNED)
        return (double)wide.bits;
    const uint64_t sign = UINT64_C(1) << ((8 * type.size - 1) & 63);
    return (double)(int64_t)((wide.bits ^ sign) - sign);
}

#endif
