/* The keys of a control file, as they were given. The struct holds no pointer and may be copied. A null number is NAN
 * and a null integer is SETTINGS_AUTOMATIC. resolve.h turns settings into the plan that the layers below work from. */
#ifndef STARCELL_SETTINGS_SETTINGS_H
#define STARCELL_SETTINGS_SETTINGS_H

#include "design/plan.h"

#include <stdbool.h>
#include <stdint.h>

enum { SETTINGS_AUTOMATIC = -1, SETTINGS_TEXT_SIZE = 4096, SETTINGS_MAX_KEYS = 128 };

enum double_well { DOUBLE_WELL_AUTOMATIC = SETTINGS_AUTOMATIC, DOUBLE_WELL_CONSISTENT, DOUBLE_WELL_LUMPED };
enum optimizer_method { METHOD_AUTOMATIC = SETTINGS_AUTOMATIC, METHOD_TRUST_REGION, METHOD_LBFGS };
enum placement { PLACEMENT_DEVICE, PLACEMENT_ANY };
enum target_kind {
    TARGET_BULK_SHEAR,
    TARGET_YOUNG_POISSON,
    TARGET_LOAD_CASES,
    TARGET_STIFFNESS,
    TARGET_CONSTANTS,
    TARGET_MAXIMIZE,
    TARGET_NONE /* target.conductivity stands alone */
};
enum key_origin { ORIGIN_NONE, ORIGIN_FILE, ORIGIN_ASSIGNMENT };

/* One value per axis. `count` is 0 for null. */
struct axis_points {
    int count;
    int at[3];
};
struct axis_lengths {
    int count;
    double at[3];
};

/* Symmetric. An entry that is free is NAN. */
struct given_matrix {
    int size; /* 0 for null, and 1 for a lone number */
    struct voigt_matrix entries;
};

struct orthotropic_constants {
    double E1, E2, E3, G12, G13, G23, nu12, nu13, nu23;
};

struct settings {
    struct {
        struct axis_points nb_grid_pts;
        struct axis_lengths domain_lengths;
    } grid;
    struct {
        enum element_type element;
        enum design_space density;
    } discretization;
    struct {
        double young_modulus, poisson_ratio, simp_exponent, void_ratio;
        enum plane plane;
        double conductivity, yield_strength;
        struct phases phases; /* none for null */
    } material;
    struct { /* keys of the kinds that do not hold are null */
        double bulk_modulus, shear_modulus, young_modulus, poisson_ratio;
        struct load_cases load_cases;
        struct given_matrix stiffness;
        struct orthotropic_constants constants;
        enum maximize maximize;
        struct given_matrix conductivity; /* goes with any kind */
        enum target_norm norm;
        double tolerance;
    } target;
    struct {
        struct interval volume_fraction;
        enum symmetry symmetry;
        char solid_mask[SETTINGS_TEXT_SIZE], void_mask[SETTINGS_TEXT_SIZE]; /* paths; empty for null */
        double minimum_feature, minimum_gap;
        bool open_pores, isotropic;
        double poisson_ratio;
    } constraints;
    struct {
        struct mean_stresses stress; /* none for null */
        bool buckling;
        double safety_factor;
    } strength;
    struct {
        double interface_width, weight;
        enum double_well double_well;
    } regularization;
    struct {
        char source[SETTINGS_TEXT_SIZE];
        double volume_fraction, correlation_length;
        int64_t seed;
    } initial_density;
    struct {
        enum optimizer_method method;
        int max_iterations; /* below INT_MAX */
        double gradient_tolerance, step_tolerance;
        int coarse_grids, attempts;
        struct {
            double initial_radius, max_radius, acceptance_threshold;
            double hessian_tolerance; /* null: adaptive */
            bool hessian_warm_start;
        } trust_region;
    } optimizer;
    struct {
        double tolerance;   /* null: automatic */
        int max_iterations; /* below INT_MAX */
        enum coarse_levels coarse_levels;
        int preconditioner; /* 0 is multigrid; muTopOpt's names follow, and run multigrid too */
        bool print_iterations;
        struct {
            bool enabled;
            double initial_tolerance, minimum_tolerance, forcing_exponent, stall_shrink, stall_relative_decrease;
        } adaptive;
    } inner_solver;
    struct {
        char device[SETTINGS_TEXT_SIZE];
        enum precision precision;
        int tiles;
        enum placement placement;
        enum search_site optimizer;
    } compute;
    struct {
        bool detailed, synchronize;
    } timing;
    struct {
        char file[SETTINGS_TEXT_SIZE];
        int dump_every;
        double checkpoint_seconds;
        bool flush_frames;
        char restart_control[SETTINGS_TEXT_SIZE];
    } output;

    enum key_origin origin[SETTINGS_MAX_KEYS]; /* by row of the table of keys */
};

void settings_defaults(struct settings *settings);

/* Whether a file or an assignment gave `key`, such as "grid.nb_grid_pts", a value other than null. */
bool settings_given(const struct settings *settings, const char *key);
/* Whether every key at or below `path`, such as "optimizer.trust_region", has its default value. */
bool settings_at_default(const struct settings *settings, const char *path);
/* Whether the user has chosen a key at or below `path`: by an assignment, or by a value other than the default. A
 * default in a file is no choice, since --write-defaults and restart controls spell every key out. */
bool settings_chosen(const struct settings *settings, const char *path);
enum key_origin settings_origin(const struct settings *settings, const char *key);

/* The grid of grid.nb_grid_pts and grid.domain_lengths. Refuses other keys that have another dimension. */
int settings_grid(const struct settings *settings, struct grid *grid);
/* Makes `grid` the settings' own, as if it had been given. */
void settings_set_grid(struct settings *settings, const struct grid *grid);
/* Refuses keys that contradict each other or `grid`, and gives notice of keys without effect. Call it once, after the
 * last assignment. */
int settings_check(const struct settings *settings, const struct grid *grid);
/* For optimize: refuses a safety factor or a maximum of strength that lacks the keys that define it. */
int settings_check_strength_goal(const struct settings *settings, int dim);

enum target_kind settings_target_kind(const struct settings *settings);
/* Whether optimize makes a part. */
bool settings_printable(const struct settings *settings);
/* METHOD_AUTOMATIC stands for L-BFGS in the smoothing metric. */
enum optimizer_method settings_method(const struct settings *settings);
enum start_kind settings_start_kind(const struct settings *settings);

#endif
