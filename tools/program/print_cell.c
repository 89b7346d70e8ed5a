/* Reports on a cell. */
#include "print.h"
#include "values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Entries of the size of rounding would hide the others' pattern. */
static double visible_entry(const starcell_report *report, const char *key, int a, int b)
{
    const double value = number(report, "%s.%d.%d", key, a, b);
    const double scale = fmax(fabs(number(report, "%s.0.0", key)), fabs(number(report, "%s.1.1", key)));
    return fabs(value) < 1e-12 * scale ? 0 : value;
}

static void print_matrix(const starcell_report *report, const char *key, int size)
{
    for (int a = 0; a < size; a++) {
        for (int b = 0; b < size; b++)
            printf(" %13s", label_number("%.6g", visible_entry(report, key, a, b)).text);
        printf("\n");
    }
}

static void print_constants(const starcell_report *report, const char *title, const char *const *names, int count)
{
    printf("%-17s", title);
    for (int i = 0; i < count; i++) {
        if (!has(report, "grid.2") && strchr(names[i], '3'))
            continue;
        const double value = number(report, "constants.%s", names[i]);
        printf("%s%s = %s", i > 0 ? ", " : "", names[i], isnan(value) ? "undefined" : label_number("%.5g", value).text);
    }
    printf("\n");
}

static void print_all_constants(const starcell_report *report)
{
    printf("\n");
    print_constants(report, "Young's moduli", (const char *[]){"E1", "E2", "E3"}, 3);
    print_constants(report, "shear moduli", (const char *[]){"G12", "G13", "G23"}, 3);
    print_constants(report, "Poisson's ratios", (const char *[]){"nu12", "nu21", "nu13", "nu31", "nu23", "nu32"}, 6);
}

static void print_fraction(const starcell_report *report)
{
    printf("%-17s%.5g\n", "volume fraction", number(report, "volume_fraction"));
}

static void print_solve_error(const starcell_report *report)
{
    const bool estimated = has(report, "solve_error");
    if (estimated)
        printf("%-17s%.2g %% of a modulus, by estimate\n", "solve error", 100 * number(report, "solve_error"));
    if (number(report, "solve_error_omits_void") == 1)
        printf("%-17s%s\n", estimated ? "" : "solve error",
               has(report, "material.phases.0.label") && number(report, "material.void_ratio") == 0
                   ? "moduli and conductivities that no phase carries are zero but for that error"
                   : "moduli that only the void carries are upper bounds, and their Poisson's ratios are rough");
}

static void print_bounds(const starcell_report *report)
{
    static const char *const moduli[][2] = {{"K", "bulk modulus"}, {"G", "mean shear"}};
    for (size_t m = 0; m < COUNT_OF(moduli); m++)
        printf("%-17s%s = %.5g, between Reuss's bound %.5g and Voigt's %.5g\n", moduli[m][1], moduli[m][0],
               number(report, "moduli.%s", moduli[m][0]), number(report, "bounds.reuss.%s", moduli[m][0]),
               number(report, "bounds.voigt.%s", moduli[m][0]));
}

static void print_materials(const starcell_report *report)
{
    static const char *const members[] = {"young_modulus", "poisson_ratio", "conductivity", "thermal_expansion"};
    printf(" %13s %13s %13s %13s %13s %13s\n", "label", "share", "E", "nu", "conductivity", "expansion");
    for (int p = 0; has(report, "material.phases.%d.label", p); p++) {
        const double own = number(report, "material.phases.%d.label", p) + 0.0;
        printf(" %13.15g %13.5g", own, number(report, "volume_fractions.%.15g", own));
        for (size_t m = 0; m < COUNT_OF(members); m++)
            printf(" %13s", label_number("%.6g", number(report, "material.phases.%d.%s", p, members[m])).text);
        printf("\n");
    }
    printf("\n");
}

static void print_stiffness(const starcell_report *report)
{
    printf("stiffness, in the order %s, for engineering shear strain\n",
           has(report, "grid.2") ? "11 22 33 23 13 12" : "11 22 12");
    print_matrix(report, "stiffness", has(report, "grid.2") ? 6 : 3);
    if (has(report, "conductivity.0.0")) {
        printf("\nconductivity\n");
        print_matrix(report, "conductivity", has(report, "grid.2") ? 3 : 2);
    }
    if (has(report, "thermal_expansion.0.0") || has(report, "thermal_expansion.1.1") ||
        has(report, "thermal_expansion.2.2")) {
        printf("\nthermal expansion, as a tensor\n");
        print_matrix(report, "thermal_expansion", has(report, "grid.2") ? 3 : 2);
    }
    print_all_constants(report);
    if (has(report, "bounds.voigt.K"))
        print_bounds(report);
    print_fraction(report);
}

static void print_stress(const starcell_report *report, const char *title, const char *key, int load_case)
{
    static const int axes[][2] = {{0, 0}, {1, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}};
    printf("%4d %-7s", load_case + 1, title);
    for (size_t a = 0; a < COUNT_OF(axes); a++)
        if (has(report, "grid.2") || axes[a][1] < 2)
            printf(" %12.5g", number(report, "%s.%d.%d.%d", key, load_case, axes[a][0], axes[a][1]));
    printf("\n");
}

static void print_load_cases(const starcell_report *report)
{
    printf("\nmean stress of each load case, in the order of the stiffness\n");
    for (int load_case = 0; has(report, "mean_stress.%d.0.0", load_case); load_case++) {
        print_stress(report, "target", "target.mean_stress", load_case);
        print_stress(report, "result", "mean_stress", load_case);
    }
}

static void print_against_target(const starcell_report *report)
{
    if (has(report, "target.mean_stress.0.0.0") && !has(report, "target.stiffness.0.0"))
        print_load_cases(report);
    print_comparison(report, "");
}

static void print_objective(const starcell_report *report)
{
    print_against_target(report);
    printf("objective %.9g = misfit %.9g + regularisation %.9g\n", number(report, "objective"),
           number(report, "misfit"), number(report, "regularization"));
}

static void print_transfers(const starcell_report *report)
{
    if (number(report, "transfers.to_device_bytes") > 0)
        printf("%s went to the GPU, and %s came back\n", label_bytes(number(report, "transfers.to_device_bytes")).text,
               label_bytes(number(report, "transfers.to_host_bytes")).text);
    if (number(report, "transfers.messages") > 0)
        printf("%s went between ranks in %.0f messages\n", label_bytes(number(report, "transfers.message_bytes")).text,
               number(report, "transfers.messages"));
}

void print_evaluation(const starcell_report *report)
{
    printf("%s\n", label_cell(report).text);
    print_input(report);
    printf("%s\n\n", label_compute(report).text);
    if (has(report, "material.phases.0.label"))
        print_materials(report);
    print_stiffness(report);
    if (has(report, "anisotropy"))
        printf("%-17s%.4g (universal index; 0 is isotropic)\n", "anisotropy", number(report, "anisotropy"));
    if (has(report, "pieces"))
        print_pieces(report, "");
    print_part_facts(report);
    if (has(report, "objective"))
        print_objective(report);
    print_strength(report);
    printf("\n");
    print_solve_error(report);
    printf("%.0f CG iterations on %s coarse levels, |r|/|b| = %.1e, %s\n", number(report, "cg_iterations"),
           text(report, "coarse_levels"), number(report, "residual"), label_seconds(number(report, "seconds")).text);
    print_transfers(report);
    print_codelet_times(report, NULL);
    if (has(report, "fields"))
        printf("The local fields are in %s\n", text(report, "fields"));
}

static void print_phases(const starcell_report *report)
{
    static const char *const phases[][2] = {{"setup", "set-up"},
                                            {"state_solves", "solves"},
                                            {"gradients", "gradients"},
                                            {"hessian_solves", "Hessian solves"},
                                            {"hessian_other", "Hessian, other"},
                                            {"optimizer", "optimizer"},
                                            {"output", "output"},
                                            {"thresholded", "0/1 cell"}};
    const double total = number(report, "seconds");
    printf("\n%-17s%10.2f s for %.0f evaluations, %.0f Hessian products and %.0f CG iterations\n", "time", total,
           number(report, "evaluations"), number(report, "hessian_products"), number(report, "cg_iterations"));
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        const double seconds = number(report, "phases.%s", phases[i][0]);
        if (seconds > 0)
            printf("  %-15s%10.2f s %4.0f %%\n", phases[i][1], seconds, 100 * seconds / total);
    }
}

static const char *explain_status(const char *status)
{
    static const char *const sentences[][2] = {
        {"converged", "Converged"},
        {"iteration_limit", "Not converged: stopped by optimizer.max_iterations"},
        {"stalled", "Not converged: the optimizer stalled"},
        {"interrupted", "Not converged: interrupted"},
        {"collapsed", "The cell collapsed to void or solid"},
    };
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (strcmp(status, sentences[i][0]) == 0)
            return sentences[i][1];
    return status;
}

/* With its log, it fits on a screen. */
static void print_in_short(const starcell_report *report)
{
    if (!has(report, "constant_errors.E1.target"))
        print_all_constants(report);
    print_against_target(report);
    print_fraction(report);
    print_part_summary(report);
    print_strength(report);
    print_codelet_times(report, NULL);
    printf("\n%s at step %.0f, after %s.\n", explain_status(text(report, "status")), number(report, "iterations"),
           label_seconds(number(report, "seconds")).text);
}

static void print_in_full(const starcell_report *report)
{
    printf("\n");
    print_stiffness(report);
    print_solve_error(report);
    print_part_facts(report);
    print_objective(report);
    print_thresholded(report);
    print_strength(report);
    print_phases(report);
    print_transfers(report);
    print_codelet_times(report, NULL);
    printf("\n%s at step %.0f.", explain_status(text(report, "status")), number(report, "iterations"));
    if (has(report, "max_gradient"))
        printf(" The gradient is %.3g, and its tolerance %g.", number(report, "max_gradient"),
               number(report, "gradient_tolerance"));
    printf("\n");
}

void print_optimization(const starcell_report *report, bool whole)
{
    print_input(report);
    (whole || !has(report, "geometry.pieces") ? print_in_full : print_in_short)(report);
    print_verdict(report);
    printf("The design is in %s\n", text(report, "file"));
}
