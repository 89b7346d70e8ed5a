/* The colours of phases in pictures and pages. */
#ifndef STARCELL_IO_EXPORT_COLOURS_H
#define STARCELL_IO_EXPORT_COLOURS_H

#include <math.h>
#include <stdio.h>

struct colour {
    unsigned char at[3]; /* red, green and blue */
};

/* The first are Okabe and Ito's, which most colour-blind readers can tell apart. Further hues go by the golden angle.
 */
static inline struct colour phase_colour(int phase)
{
    static const struct colour first[] = {{{86, 180, 233}}, {{230, 159, 0}},  {{0, 158, 115}}, {{204, 121, 167}},
                                          {{0, 114, 178}},  {{240, 228, 66}}, {{213, 94, 0}}};
    if (phase < (int)(sizeof first / sizeof first[0]))
        return first[phase];
    struct colour colour;
    for (int channel = 0; channel < 3; channel++)
        colour.at[channel] =
            (unsigned char)(95 + 35 * (phase % 3) + 80 * cos(2 * M_PI * (0.381966 * phase + channel / 3.0)));
    return colour;
}

static inline struct colour colour_mix(struct colour from, struct colour to, double share)
{
    for (int channel = 0; channel < 3; channel++)
        from.at[channel] = (unsigned char)lround(from.at[channel] * (1 - share) + to.at[channel] * share);
    return from;
}

struct colour_name {
    char text[8];
};

/* As in HTML. */
static inline struct colour_name colour_name(struct colour colour)
{
    struct colour_name name;
    (void)snprintf(name.text, sizeof name.text, "#%02x%02x%02x", colour.at[0], colour.at[1], colour.at[2]);
    return name;
}

#endif
