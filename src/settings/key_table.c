#include "settings/keys.h"

#include <math.h>
#include <stddef.h>

/* clang-format off */
#define NAMED_KEY(name, member, kind) .path = (name), .offset = offsetof(struct settings, member), .type = (kind)
#define KEY(member, kind) NAMED_KEY(#member, member, kind)
#define OPTIONAL .traits = TRAIT_NULLABLE | TRAIT_OWN_KEY, .number = NAN
#define OPTIONAL_WITH_UNIT .traits = TRAIT_NULLABLE | TRAIT_OWN_KEY | TRAIT_HAS_UNIT, .number = NAN
#define CHOICES(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
#define POSITIVE .range = {0, INFINITY, true, true}
#define AT_LEAST(low) .range = {(low), INFINITY, false, true}
#define FROM_TO(low, high) .range = {(low), (high), false, false}
#define BETWEEN(low, high) .range = {(low), (high), true, true}

const struct key keys[] = {
    {KEY(grid.nb_grid_pts, KEY_POINTS), .number = 64, FROM_TO(2, MAX_AXIS_POINTS),
     .help = "Points per axis; their count sets the dimension."},
    {KEY(grid.domain_lengths, KEY_LENGTHS), TRAIT_NULLABLE | TRAIT_HAS_UNIT, NAN, POSITIVE,
     .help = "Edges of the cell. null: 1 each."},

    {KEY(discretization.element, KEY_CHOICE), .number = ELEMENT_Q1, CHOICES("q1", "p1"),
     .help = "Multilinear elements, or linear triangles and tetrahedra."},
    {KEY(discretization.density, KEY_CHOICE), .number = DESIGN_NODAL, CHOICES("nodal", "element"),
     .help = "One design value per node, or per voxel."},

    {KEY(material.young_modulus, KEY_NUMBER), TRAIT_HAS_UNIT, 1.0, POSITIVE,
     .help = "Young's modulus of the solid."},
    {KEY(material.poisson_ratio, KEY_NUMBER), .number = 0.3, BETWEEN(-1, 0.5),
     .help = "Poisson's ratio of the solid and the void."},
    {KEY(material.simp_exponent, KEY_NUMBER), .number = 2.0, POSITIVE,
     .help = "Stiffness grows with this power of the density."},
    {KEY(material.void_ratio, KEY_NUMBER), TRAIT_NULLABLE | TRAIT_OWN_DEFAULT, NAN, FROM_TO(0, 1),
     .help = "Stiffness of the void over that of the solid. null: 1e-6 for a mask or a part, 0 with phases, "
             "else 1e-3."},
    {KEY(material.plane, KEY_CHOICE), TRAIT_OWN_KEY, PLANE_STRAIN, CHOICES("strain", "stress"),
     .help = "A 2D cell is the section of a long prism, or a thin sheet."},
    {KEY(material.conductivity, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "Of the solid; it follows the density as the stiffness does. null: 1 if a target needs it."},
    {KEY(material.yield_strength, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "The von Mises stress at which the solid yields, and any phase that has no value of its own."},
    {KEY(material.phases, KEY_PHASES), OPTIONAL,
     .help = "Several materials in place of the solid, for homogenize and export. The scan's values are then their "
             "labels, and a modulus of 0 is empty space."},

    {KEY(target.bulk_modulus, KEY_NUMBER), TRAIT_NULLABLE | TRAIT_HAS_UNIT, 0.1, POSITIVE,
     .help = "K = lambda + 2 mu / d, the area modulus in 2D."},
    {KEY(target.shear_modulus, KEY_NUMBER), TRAIT_NULLABLE | TRAIT_HAS_UNIT, 0.05, POSITIVE,
     .help = "G = mu."},
    {KEY(target.young_modulus, KEY_NUMBER), TRAIT_NULLABLE | TRAIT_HAS_UNIT, NAN, POSITIVE,
     .help = "With poisson_ratio, replaces K and G."},
    {KEY(target.poisson_ratio, KEY_NUMBER), TRAIT_NULLABLE, NAN, BETWEEN(-1, 1),
     .help = "With young_modulus, replaces K and G. Below 0.5, except in plane stress."},
    {KEY(target.load_cases, KEY_LOAD_CASES), TRAIT_NULLABLE | TRAIT_OWN_KEY, NAN,
     .help = "Mean stresses to reach under given strains; replaces the moduli."},
    {KEY(target.stiffness, KEY_STIFFNESS), OPTIONAL,
     .help = "In the order 11, 22, 12 or 11, 22, 33, 23, 13, 12, for engineering shear strain. null entries are free."},
    {KEY(target.constants.E1, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "Young's modulus along x of an orthotropic target. Give all nine constants, "
             "or in 2D E1, E2, G12 and nu12."},
    {KEY(target.constants.E2, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "The same along y."},
    {KEY(target.constants.E3, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "The same along z."},
    {KEY(target.constants.G12, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "Its shear modulus in the plane of x and y."},
    {KEY(target.constants.G13, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "The same for x and z."},
    {KEY(target.constants.G23, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "The same for y and z."},
    {KEY(target.constants.nu12, KEY_NUMBER), OPTIONAL, BETWEEN(-1e6, 1e6),
     .help = "Its contraction along y per extension along x, under a stress along x."},
    {KEY(target.constants.nu13, KEY_NUMBER), OPTIONAL, BETWEEN(-1e6, 1e6),
     .help = "The same along z."},
    {KEY(target.constants.nu23, KEY_NUMBER), OPTIONAL, BETWEEN(-1e6, 1e6),
     .help = "The same along z, under a stress along y."},
    {KEY(target.maximize, KEY_CHOICE), OPTIONAL,
     CHOICES("bulk_modulus", "shear_modulus", "young_modulus", "auxeticity", "conductivity", "strength"),
     .help = "Make the part with the most of this at constraints.volume_fraction. The strongest has the least peak "
             "stress under strength.stress."},
    {KEY(target.conductivity, KEY_CONDUCTIVITY), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "Matched alone, or together with an elastic target."},
    {KEY(target.norm, KEY_CHOICE), TRAIT_OWN_KEY, NORM_STRESS, CHOICES("stress", "energy"),
     .help = "Measure the misfit per load case, or per entry of the stiffness."},
    {KEY(target.tolerance, KEY_NUMBER), TRAIT_OWN_KEY, 0.05, POSITIVE,
     .help = "The target is met if the relative error of the part, or of a grey run's 0/1 cell, is at most this."},

    {KEY(constraints.volume_fraction, KEY_INTERVAL), OPTIONAL, BETWEEN(0, 1),
     .help = "Mean density of the result, or the range in which it must lie."},
    {KEY(constraints.symmetry, KEY_CHOICE), TRAIT_OWN_KEY, SYMMETRY_NONE, CHOICES("none", "orthotropic", "cubic"),
     .help = "Mirrors through the cell's centre; cubic also exchanges the axes."},
    {NAMED_KEY("constraints.solid", constraints.solid_mask, KEY_TEXT), OPTIONAL,
     .help = "A .npy mask of the region that stays solid."},
    {NAMED_KEY("constraints.void", constraints.void_mask, KEY_TEXT), OPTIONAL,
     .help = "A .npy mask of the region that stays empty."},
    {KEY(constraints.minimum_feature, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "Make a part in one piece, with no wall or gap thinner than this length of at least 2 voxels."},
    {KEY(constraints.minimum_gap, KEY_NUMBER), OPTIONAL_WITH_UNIT, POSITIVE,
     .help = "The least gap, if it differs from the least wall. null: the minimum feature."},
    {KEY(constraints.open_pores, KEY_FLAG), TRAIT_OWN_KEY, false,
     .help = "In 3D, leave no closed cavity."},
    {KEY(constraints.isotropic, KEY_FLAG), TRAIT_OWN_KEY, false,
     .help = "Seek target.maximize among isotropic cells."},
    {KEY(constraints.poisson_ratio, KEY_NUMBER), OPTIONAL, BETWEEN(-1, 1),
     .help = "Seek it among isotropic cells of this ratio, meant as target.poisson_ratio is. "
             "The volume fraction may then be free."},

    {KEY(strength.stress, KEY_STRESSES), OPTIONAL,
     .help = "The mean stresses that the cell must bear, with tension positive. Switches the strength analysis on."},
    {KEY(strength.buckling, KEY_FLAG), TRAIT_OWN_KEY, false,
     .help = "Also find the factor on each stress at which the cell buckles."},
    {KEY(strength.safety_factor, KEY_NUMBER), OPTIONAL, POSITIVE,
     .help = "Make a part whose peak stress is at most material.yield_strength over this."},

    {KEY(regularization.interface_width, KEY_NUMBER), TRAIT_NULLABLE | TRAIT_HAS_UNIT, NAN, POSITIVE,
     .help = "Length of the change from solid to void. null: the largest grid spacing."},
    {KEY(regularization.weight, KEY_NUMBER), .number = 1.0, AT_LEAST(0),
     .help = "Weight of the interface area beside the misfit."},
    {KEY(regularization.double_well, KEY_CHOICE), TRAIT_NULLABLE | TRAIT_OWN_KEY, NAN, CHOICES("consistent", "lumped"),
     .help = "Integrate the double well of a nodal design exactly, or sum it over the nodes. null: consistent."},

    {KEY(initial_density.source, KEY_TEXT), .text = "filtered_random",
     .help = "uniform, random, filtered_random, lattice:NAME, or the name of a NetCDF result, .npy array or STL."},
    {KEY(initial_density.volume_fraction, KEY_NUMBER), .number = 0.5, FROM_TO(0, 1),
     .help = "Mean of a uniform or filtered_random start, before clipping."},
    {KEY(initial_density.correlation_length, KEY_NUMBER), TRAIT_NULLABLE | TRAIT_HAS_UNIT, NAN, POSITIVE,
     .help = "Size of the features of a filtered_random start. null: 3 interface widths."},
    {KEY(initial_density.seed, KEY_SEED), .number = 0, AT_LEAST(0),
     .help = "Seed of a random start."},

    {KEY(optimizer.method, KEY_CHOICE), TRAIT_NULLABLE, NAN, CHOICES("trust_region", "lbfgs"),
     .help = "null: the fastest method, or trust_region if one of its keys is not at its default."},
    {KEY(optimizer.max_iterations, KEY_LIMIT), .number = 200, AT_LEAST(1),
     .help = "Most steps of the whole run; rejected ones count."},
    {KEY(optimizer.gradient_tolerance, KEY_NUMBER), TRAIT_NULLABLE, NAN, POSITIVE,
     .help = "Converged when the number of points times the largest projected gradient is below this. "
             "null: 2.5, or 25 in single precision."},
    {KEY(optimizer.step_tolerance, KEY_NUMBER), .number = 0, AT_LEAST(0),
     .help = "L-BFGS has converged when no density moves this far. 0: off."},
    {KEY(optimizer.coarse_grids, KEY_INTEGER), TRAIT_NULLABLE | TRAIT_OWN_KEY, NAN, FROM_TO(0, 16),
     .help = "How many coarser grids to optimise on first. null: automatic."},
    {KEY(optimizer.attempts, KEY_INTEGER), OPTIONAL, FROM_TO(1, 1000),
     .help = "Most attempts of a printable run, each from another start. null: automatic."},
    {KEY(optimizer.trust_region.initial_radius, KEY_NUMBER), .number = 0.05, POSITIVE,
     .help = "First radius, as a root-mean-square change of density."},
    {KEY(optimizer.trust_region.max_radius, KEY_NUMBER), .number = 0.5, POSITIVE,
     .help = "Largest radius."},
    {KEY(optimizer.trust_region.acceptance_threshold, KEY_NUMBER), .number = 0.1, .range = {0, 1, false, true},
     .help = "Least ratio of actual to predicted decrease that accepts a step."},
    {KEY(optimizer.trust_region.hessian_tolerance, KEY_NUMBER), TRAIT_NULLABLE, NAN, BETWEEN(0, 1),
     .help = "Relative residual of the solves in a Hessian product. null: adaptive."},
    {KEY(optimizer.trust_region.hessian_warm_start, KEY_FLAG), .number = false,
     .help = "Start those solves from the last product's."},

    {KEY(inner_solver.tolerance, KEY_NUMBER), TRAIT_NULLABLE | TRAIT_OWN_DEFAULT, NAN, BETWEEN(0, 1),
     .help = "Relative residual of a solve, in optimize only without adaptation. null: reported moduli are solved to "
             "0.1 %, and derivatives to a residual of 1e-4."},
    {KEY(inner_solver.max_iterations, KEY_LIMIT), .number = 2000, AT_LEAST(1),
     .help = "Most CG iterations of one solve."},
    {KEY(inner_solver.preconditioner, KEY_CHOICE), TRAIT_OWN_DEFAULT, 0,
     CHOICES("multigrid", "green-jacobi", "green", "hybrid-jacobi", "hybrid"),
     .help = "Every name runs multigrid; the other four are muTopOpt's."},
    {KEY(inner_solver.coarse_levels, KEY_CHOICE), TRAIT_OWN_KEY, LEVELS_AUTOMATIC, CHOICES("auto", "plain", "split"),
     .help = "Multigrid's coarse levels. Split ones keep struts apart that only lie near each other; auto takes them "
             "when a solve converges slowly."},
    {KEY(inner_solver.print_iterations, KEY_FLAG), .number = false,
     .help = "Log every CG iteration."},
    {KEY(inner_solver.adaptive.enabled, KEY_FLAG), .number = true,
     .help = "Solve loosely at first, and more tightly as the optimiser converges."},
    {KEY(inner_solver.adaptive.initial_tolerance, KEY_NUMBER), .number = 1e-2, BETWEEN(0, 1),
     .help = "First relative residual."},
    {KEY(inner_solver.adaptive.minimum_tolerance, KEY_NUMBER), TRAIT_NULLABLE, NAN, BETWEEN(0, 1),
     .help = "Tightest relative residual; at least 1e-6 in single precision. null: 1e-10, or for L-BFGS the smaller "
             "of inner_solver.tolerance and gradient_tolerance / 1e4."},
    {KEY(inner_solver.adaptive.forcing_exponent, KEY_NUMBER), .number = 1.0, AT_LEAST(0),
     .help = "L-BFGS: the tolerance follows this power of the gradient's decrease."},
    {KEY(inner_solver.adaptive.stall_shrink, KEY_NUMBER), .number = 0.3, POSITIVE,
     .help = "L-BFGS: factor on the tolerance when the gradient stalls."},
    {KEY(inner_solver.adaptive.stall_relative_decrease, KEY_NUMBER), .number = 0.01, AT_LEAST(0),
     .help = "L-BFGS: a smaller relative decrease of the gradient is a stall."},

    {KEY(compute.device, KEY_DEVICE), TRAIT_OWN_DEFAULT, .text = "auto",
     .help = "auto takes a GPU if there is one and it repays its start. cuda, rocm and hip mean gpu; asking for a missing one is an error."},
    {KEY(compute.precision, KEY_CHOICE), .number = PRECISION_DOUBLE, CHOICES("double", "single"),
     .help = "Of the displacements, the solves and the stored density."},
    {KEY(compute.tiles, KEY_INTEGER), TRAIT_NULLABLE | TRAIT_OWN_KEY, NAN, FROM_TO(1, MAX_AXIS_POINTS),
     .help = "Most slabs per rank. null: automatic."},
    {KEY(compute.placement, KEY_CHOICE), TRAIT_OWN_KEY, PLACEMENT_DEVICE, CHOICES("device", "any"),
     .help = "Keep tasks on fields on the GPU, or let the scheduler use every worker."},
    {KEY(compute.optimizer, KEY_CHOICE), TRAIT_OWN_KEY, SITE_AUTOMATIC, CHOICES("auto", "device", "host"),
     .help = "Where the optimiser keeps its vectors. auto: on a GPU, if there is one and it has room."},

    {KEY(timing.detailed, KEY_FLAG), .number = false,
     .help = "Break the solves down in the timing summary."},
    {KEY(timing.synchronize, KEY_FLAG), .number = true,
     .help = "With detailed, wait for the GPU around each timed phase."},

    {KEY(output.file, KEY_TEXT), .text = "design.nc",
     .help = "The NetCDF result. An earlier file is replaced once the new one holds a whole frame."},
    {KEY(output.dump_every, KEY_LIMIT), .number = 0, AT_LEAST(0),
     .help = "Accepted steps between frames. 0: the final design only."},
    {KEY(output.checkpoint_seconds, KEY_NUMBER), TRAIT_NULLABLE | TRAIT_OWN_KEY, NAN, POSITIVE,
     .help = "Save the design when this much time has passed since it was last saved. null: 60, or 50 times as long "
             "as saving takes if that is more."},
    {KEY(output.flush_frames, KEY_FLAG), .number = true,
     .help = "Wait until each frame is on the disk."},
    {KEY(output.restart_control, KEY_TEXT), .text = "restart.json",
     .help = "A control file, written with the result, that continues from it."},
};
/* clang-format on */

const int key_count = sizeof keys / sizeof keys[0];

_Static_assert(sizeof keys / sizeof keys[0] <= SETTINGS_MAX_KEYS, "settings.origin is too short");
_Static_assert(sizeof(enum optimizer_method) == sizeof(int), "choices are stored as int");
_Static_assert((int)MAXIMIZE_NOTHING == SETTINGS_AUTOMATIC, "null is stored as SETTINGS_AUTOMATIC");
