#include "help.h"

#include "print.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OPTIMIZE = 1 << COMMAND_OPTIMIZE,
    SWEEP = 1 << COMMAND_SWEEP,
    FAMILY = 1 << COMMAND_FAMILY,
    DESIGNS = OPTIMIZE | SWEEP | FAMILY,
    EVALUATE = 1 << COMMAND_EVALUATE,
    HOMOGENIZE = 1 << COMMAND_HOMOGENIZE,
    EXPORT = 1 << COMMAND_EXPORT,
    BENCH = 1 << COMMAND_BENCH,
    INFO = 1 << COMMAND_INFO,
    ALL = 1 << COMMAND_HELP, /* the help on all commands */
    EACH = DESIGNS | EVALUATE | HOMOGENIZE | EXPORT | BENCH | INFO
};

static const struct passage {
    unsigned topics;
    const char *text;
} passages[] = {
    {ALL, "starcell designs periodic unit cells with a prescribed stiffness.\n"
          "\n"
          "Commands:\n"},
    {EACH, "Usage:\n"},
    {ALL | OPTIMIZE, "  starcell [optimize] CONTROL     design a cell\n"
                     "      --quiet                     print no log\n"
                     "      --verbose                   print a line for every step, and the whole closing report\n"},
    {ALL | SWEEP, "  starcell sweep CONTROL          design every combination of values, side by side\n"
                  "      --vary 'KEY=[A,B,...]'      the values of a key; give it once for each key\n"
                  "      --into FOLDER               for the results, sweep.csv and sweep.html (sweep)\n"
                  "      --jobs N                    the most designs at a time on a rank\n"},
    {ALL | FAMILY, "  starcell family CONTROL         design a continuous family of parts\n"
                   "      --vary 'KEY=[LOW,HIGH]'     its range, in one key of the target\n"},
    {SWEEP | FAMILY, "      --quiet, --verbose          print no log, or a longer one\n"},
    {ALL | EVALUATE, "  starcell evaluate [CONTROL]     objective and derivatives at the initial design\n"
                     "      --gradient G.npy            write the gradient\n"
                     "      --direction Y.npy --hessian-product HY.npy\n"
                     "                                  write the Hessian times Y\n"},
    {ALL | HOMOGENIZE, "  starcell homogenize DESIGN      effective stiffness of a NetCDF result, STL, lattice:NAME,\n"
                       "                                  .npy array or scan\n"
                       "      --fields F.vti              write local strain, stress and heat flux\n"},
    {ALL | EXPORT, "  starcell export DESIGN OUT      write .npy, .vti, .stl, .png, .html or .inp (Abaqus), or the\n"
                   "                                  outline of a 2D cell as .svg or .dxf, in millimetres\n"
                   "      --repeat 3,3,3              cells along each axis\n"
                   "      --cell-size MM              the cell's longest edge, for .stl, .svg, .dxf and .vti\n"
                   "      --thickness MM              of a 2D cell's .stl\n"
                   "      --keep-fragments            keep what the block's faces cut loose\n"
                   "      --grade FIELD.npy           a block of a family, with one cell for each value\n"},
    {ALL | BENCH, "  starcell bench                  kernel and solver speed on a gyroid\n"
                  "      --parts LIST                of kernel, homogenize, gradient and hessian, with commas\n"
                  "      --runs N                    timed calls after the first; the median counts (1)\n"
                  "      --porous SHARE              take a porous scan with this share of solid instead\n"
                  "      --write-cell CELL.npy       only write the cell\n"},
    {ALL | INFO, "  starcell info                   build, codelets, and each rank's cores, workers and GPU\n"},
    {ALL, "  starcell --write-defaults FILE  write a control file with every default, and its schema\n"
          "  starcell --help, --version      after a command, --help shows that command alone\n"},
    {ALL | HOMOGENIZE | EXPORT | DESIGNS | EVALUATE,
     "\n"
     "How a DESIGN is read, or a scan in initial_density.source:\n"
     "  SCAN                            a TIFF, PNG, BMP, VTK, MetaImage, NRRD or HDF5 file, or a folder\n"
     "                                  of slices; of two whole values, the higher one is solid\n"
     "  --threshold T                   as the 0/1 cell whose stored values are above T\n"
     "  --label A,B                     as the 0/1 cell of these stored values\n"
     "  --invert                        swap solid and void\n"
     "  --array NAME                    which array, dataset or channel; numbers count from 0\n"
     "  --crop X0:X1,Y0:Y1,Z0:Z1        only these voxels; an end may be left out\n"
     "  --raw NX,NY,NZ,TYPE             a file without a header, such as 512,512,400,uint16\n"
     "  --at VALUE                      the cell of a family at this value\n"},
    {ALL | HOMOGENIZE | EXPORT,
     "  --voxel-size A,B,C              the edges of a voxel\n"
     "  --mirror                        append mirror images, which makes any cell periodic\n"},
    {ALL | HOMOGENIZE | EXPORT,
     "\n"
     "Parts, which have a smooth surface:\n"
     "  CELL.stl                        the cell is its bounding box, or grid.domain_lengths; with\n"
     "                                  two grid.nb_grid_pts, it is the section at half height\n"
     "  lattice:NAME                    built in, at constraints.volume_fraction; in 3D gyroid,\n"
     "                                  primitive, diamond, cubic, bcc, octet or kelvin, and in 2D\n"
     "                                  square, triangular, hexagonal or kagome\n"},
    {ALL | EACH, "\n"
                 "Options:\n"
                 "  --control FILE                  read settings from a control file\n"
                 "  --set section.key=VALUE         override one; VALUE is JSON, or else a string\n"
                 "  --json                          print the result as one JSON object\n"},
    {ALL | DESIGNS | EVALUATE | HOMOGENIZE | BENCH,
     "  --trace DIR                     write StarPU's FxT traces to a folder\n"},
    {EACH & ~INFO, "\nExamples:\n"},
    {OPTIMIZE,
     "  starcell examples/quickstart.json\n"
     "  starcell examples/auxetic_2d.json --set 'grid.nb_grid_pts=[256,256]' --set target.poisson_ratio=-0.3\n"},
    {SWEEP, "  starcell sweep examples/map_2d.json --vary 'target.young_modulus=[0.05,0.1,0.2]' \\\n"
            "      --vary 'target.poisson_ratio=[-0.3,0,0.3]'\n"},
    {FAMILY, "  starcell family examples/family_2d.json --vary 'target.young_modulus=[0.06,0.36]'\n"},
    {EVALUATE, "  starcell evaluate run.json --set initial_density.source=x.npy --gradient g.npy\n"},
    {HOMOGENIZE, "  starcell homogenize design.nc\n"
                 "  starcell homogenize cell.stl --set material.young_modulus=2300\n"
                 "  starcell homogenize lattice:gyroid --set constraints.volume_fraction=0.3\n"
                 "  starcell homogenize scan.tif --threshold 21000 --mirror --set material.young_modulus=210e9\n"},
    {EXPORT, "  starcell export design.nc report.html\n"
             "  starcell export design.nc block.stl --repeat 3 --cell-size 20\n"
             "  starcell export design.nc sheet.dxf --repeat 5,3 --cell-size 20\n"
             "  starcell export family.nc graded.stl --grade wanted.npy --cell-size 20\n"},
    {BENCH, "  starcell bench --set 'grid.nb_grid_pts=[96,96,96]' --parts homogenize --runs 5\n"},
    {ALL | EACH, "\n"
                 "Exit status: 0 with a result, 2 if refused before any work, 1 after any other failure.\n"
                 "For several ranks, start any command with mpirun or srun. STARCELL_MPI=0 runs each copy alone.\n"},
    {ALL, "\nKeys of a control file, with their defaults:\n"},
    {EACH, "`starcell --help` lists the other commands, and every key of a control file."},
};

char *help_text(enum command topic)
{
    const char *keys = topic == COMMAND_HELP ? starcell_settings_help() : "";
    char *text = NULL;
    size_t size = 0;
    FILE *stream = keys ? open_memstream(&text, &size) : NULL;
    if (!stream)
        return NULL;
    for (size_t p = 0; p < COUNT_OF(passages); p++)
        if (passages[p].topics >> topic & 1)
            (void)fputs(passages[p].text, stream);
    (void)fputs(keys, stream);
    if (fclose(stream) == 0)
        return text;
    free(text);
    return NULL;
}
