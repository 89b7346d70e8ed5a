#include "io/scan/lengths.h"

#include <math.h>

/* Gives it its usual name, and returns it in metres, or 0 if it is not known. */
static double recognize_unit(char unit[UNIT_SIZE])
{
    static const struct {
        double metres;
        const char *names[7];
    } units[] = {{1, {"m", "meter"}},
                 {1e-2, {"cm"}},
                 {1e-3, {"mm", "millimeter"}},
                 {1e-6, {"um", "micron", "microns", "\\u00B5m", "\xC2\xB5m", "\xCE\xBCm", "\xB5m"}},
                 {1e-9, {"nm"}},
                 {1e-10, {"A", "\\u00C5", "\xC3\x85"}},
                 {0.0254, {"inch", "in"}}};
    for (size_t u = 0; u < sizeof units / sizeof units[0]; u++)
        for (size_t n = 0; n < sizeof units[u].names / sizeof units[u].names[0] && units[u].names[n]; n++)
            if (strcmp(unit, units[u].names[n]) == 0) {
                copy_printable(unit, UNIT_SIZE, units[u].names[0]);
                return units[u].metres;
            }
    return 0;
}

void reader_take_lengths(struct reader *reader, struct length lengths[3])
{
    const double first = recognize_unit(lengths[0].unit);
    for (int axis = 0; axis < 3; axis++) {
        const double metres = recognize_unit(lengths[axis].unit);
        const double size =
            fabs(lengths[axis].size) * (strcmp(lengths[axis].unit, lengths[0].unit) == 0 ? 1 : metres / first);
        reader->spacing[axis] = size > 1e-30 && size < 1e30 ? size : 0;
    }
    if (reader->spacing[0] > 0)
        memcpy(reader->unit, lengths[0].unit, sizeof reader->unit);
}
