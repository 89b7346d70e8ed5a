#include "values.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Defines `name` as the variable arguments after `format`, formatted. */
#define FORMAT_ARGUMENTS(name, format)                                                                                 \
    struct label name;                                                                                                 \
    va_list values;                                                                                                    \
    va_start(values, format);                                                                                          \
    (void)vsnprintf((name).text, sizeof(name).text, format, values);                                                   \
    va_end(values)

double number(const starcell_report *report, const char *key, ...)
{
    FORMAT_ARGUMENTS(path, key);
    return starcell_report_number(report, path.text);
}

const char *text(const starcell_report *report, const char *key, ...)
{
    FORMAT_ARGUMENTS(path, key);
    const char *found = starcell_report_text(report, path.text);
    return found ? found : "";
}

bool has(const starcell_report *report, const char *key, ...)
{
    FORMAT_ARGUMENTS(path, key);
    return starcell_report_text(report, path.text) || !isnan(starcell_report_number(report, path.text));
}

struct label label(const char *format, ...)
{
    FORMAT_ARGUMENTS(result, format);
    return result;
}

struct label label_number(const char *format, double value)
{
    return isnan(value) ? label("-") : label(format, value);
}

struct label label_axes(const starcell_report *report, const char *key)
{
    const double x = number(report, "%s.0", key);
    const double y = number(report, "%s.1", key);
    const double z = number(report, "%s.2", key);
    return isnan(z) ? label("%g x %g", x, y) : label("%g x %g x %g", x, y, z);
}

struct label label_seconds(double seconds)
{
    if (seconds >= 1)
        return label("%.*f s", seconds < 100 ? 2 : 0, seconds);
    return seconds >= 1e-3 ? label("%.4g ms", seconds * 1e3) : label("%.4g us", seconds * 1e6);
}

struct label label_bar(double done)
{
    enum { WIDTH = 24 };
    struct label bar = {""};
    for (int i = 0; i < WIDTH; i++)
        bar.text[i] = i < WIDTH * done ? '#' : '.';
    return bar;
}

struct label label_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    int unit = 0;
    for (; unit < 4 && bytes >= 1024; unit++)
        bytes /= 1024;
    return label("%.*f %s", unit > 0, bytes, units[unit]);
}

struct label label_cell(const starcell_report *report)
{
    const struct label grid = label("cell       %s points, edges %s, %s elements", label_axes(report, "grid").text,
                                    label_axes(report, "lengths").text, text(report, "element"));
    const struct label plane =
        has(report, "grid.2") ? (struct label){""} : label(" in plane %s", text(report, "material.plane"));
    int phases = 0;
    while (has(report, "material.phases.%d.label", phases))
        phases++;
    if (phases > 0)
        return label("%s\nmaterial   %d %s%s, void ratio %g", grid.text, phases, phases == 1 ? "phase" : "phases",
                     plane.text, number(report, "material.void_ratio"));
    return label("%s, %s densities\n"
                 "material   E = %g, nu = %g%s%s, SIMP exponent %g, void ratio %g",
                 grid.text, text(report, "density"), number(report, "material.young_modulus"),
                 number(report, "material.poisson_ratio"), plane.text,
                 has(report, "material.conductivity")
                     ? label(", conductivity %g", number(report, "material.conductivity")).text
                     : "",
                 number(report, "material.simp_exponent"), number(report, "material.void_ratio"));
}

struct label label_compute(const starcell_report *report)
{
    const double ranks = number(report, "compute.ranks");
    const double workers = number(report, "compute.cpu_workers");
    return label("compute    %s, %s precision, %g %s with %g CPU %s", text(report, "compute.device"),
                 text(report, "compute.precision"), ranks, ranks == 1 ? "rank" : "ranks", workers,
                 workers == 1 ? "worker" : "workers");
}
