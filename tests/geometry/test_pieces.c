/* The labelling by runs and slabs, against known shapes and a flood fill. */
#include "geometry/pieces.h"
#include "tests/geometry/support.h"

struct flood {
    struct pieces summary;
    int label[MOST_POINTS], largest; /* labels count from 1 */
    int voxels[MOST_POINTS];
    bool winds[MOST_POINTS];
};

/* Visits a piece in unwrapped coordinates. It winds if it meets a voxel again at another position. */
static void flood_piece(struct flood *flood, const struct grid *grid, const double *values, int seed)
{
    static int queue[MOST_POINTS], position[MOST_POINTS][3];
    const int label = flood->label[seed] = (int)++flood->summary.count;
    int count = 1;
    queue[0] = seed;
    position_of(grid, seed, position[seed]);
    for (int head = 0; head < count; head++) {
        for (int side = 0; side < 2 * grid->dim; side++) {
            int at[3];
            memcpy(at, position[queue[head]], sizeof at);
            at[side / 2] += side % 2 ? 1 : -1;
            const int next = index_of(grid, at);
            if ((values[next] > 0.5) != (values[seed] > 0.5))
                continue;
            if (!flood->label[next]) {
                flood->label[next] = label;
                memcpy(position[next], at, sizeof at);
                queue[count++] = next;
            }
            for (int axis = 0; axis < 3; axis++)
                if (position[next][axis] != at[axis])
                    flood->winds[label] = flood->summary.percolates[axis] = true;
        }
    }
    flood->voxels[label] = count;
    flood->summary.closed += !flood->winds[label];
    flood->summary.fraction += count / (double)grid_points(grid);
    if (count > flood->voxels[flood->largest])
        flood->largest = label;
}

static const struct flood *flood_fill(const struct grid *grid, const double *values, enum phase phase)
{
    static struct flood flood;
    memset(&flood, 0, sizeof flood);
    for (int i = 0; i < (int)grid_points(grid); i++)
        if (!flood.label[i] && (values[i] > 0.5) == (phase == PHASE_SOLID))
            flood_piece(&flood, grid, values, i);
    flood.summary.largest_fraction = flood.voxels[flood.largest] / (double)grid_points(grid);
    return &flood;
}

static void assert_same_pieces(struct pieces found, struct pieces expected)
{
    CU_ASSERT_EQUAL(found.count, expected.count);
    CU_ASSERT_EQUAL(found.closed, expected.closed);
    for (int axis = 0; axis < 3; axis++)
        CU_ASSERT_EQUAL(found.percolates[axis], expected.percolates[axis]);
    ASSERT_NEAR(found.fraction, expected.fraction, 1e-12);
    ASSERT_NEAR(found.largest_fraction, expected.largest_fraction, 1e-12);
}

static void compare_with_flood(const struct grid *grid, const double *values, int slabs)
{
    static double found[MOST_POINTS], expected[MOST_POINTS];
    for (enum phase phase = PHASE_VOID; phase <= PHASE_SOLID; phase++) {
        const struct flood *flood = flood_fill(grid, values, phase);
        struct field *field = host_field(grid, slabs, values);
        struct pieces pieces;
        REQUIRE_OK((phase == PHASE_SOLID ? pieces_keep_largest : pieces_fill_cavities)(field, grid->dim, &pieces));
        assert_same_pieces(pieces, flood->summary);
        for (size_t i = 0; i < grid_points(grid); i++) {
            const int label = flood->label[i];
            const bool flips = label && (phase == PHASE_SOLID ? label != flood->largest : !flood->winds[label]);
            expected[i] = flips ? phase == PHASE_VOID : values[i];
        }
        gather_field(field, found);
        CU_ASSERT(same_values(found, expected, grid_points(grid)));
        field_destroy(field);
    }
}

/* Around the thresholds of percolation, where pieces are most tangled. */
static void random_cells_match_a_flood_fill(void)
{
    const struct grid grids[] = {{2, {19, 14, 1}, {1, 1, 1}, false},
                                 {3, {13, 7, 9}, {1, 1, 1}, false},
                                 {3, {2, 3, 2}, {1, 1, 1}, false},
                                 {3, {7, 1, 12}, {1, 1, 1}, false}};
    const double fractions[] = {0, 0.28, 0.33, 0.41, 0.59, 0.67, 1};
    static double values[MOST_POINTS];
    for (size_t g = 0; g < sizeof grids / sizeof grids[0]; g++) {
        for (size_t f = 0; f < sizeof fractions / sizeof fractions[0]; f++) {
            for (size_t i = 0; i < grid_points(&grids[g]); i++)
                values[i] = next_random() < fractions[f] ? 0.7 : 0.5;
            compare_with_flood(&grids[g], values, 1 + (int)((f + g) % 4));
        }
    }
}

static struct pieces count_shape(const struct grid *grid, bool (*inside)(const int *at), enum phase phase)
{
    static double values[MOST_POINTS];
    for (int i = 0; i < (int)grid_points(grid); i++) {
        int at[3];
        position_of(grid, i, at);
        values[i] = inside(at);
    }
    struct field *field = host_field(grid, 3, values);
    struct pieces pieces;
    REQUIRE_OK(pieces_count(field, grid->dim, phase, &pieces));
    field_destroy(field);
    return pieces;
}

static bool in_corner_block(const int *at)
{
    return (at[0] + 2) % 12 < 4 && (at[1] + 2) % 12 < 4 && (at[2] + 2) % 12 < 4;
}

static bool in_diagonal_band(const int *at)
{
    return (at[0] + at[1]) % 12 < 2;
}

static bool in_rod_along_y(const int *at)
{
    return at[0] == 5 && at[2] == 0;
}

static void touching_opposite_faces_is_not_percolating(void)
{
    const struct grid cube = {3, {12, 12, 12}, {1, 1, 1}, false}, square = {2, {12, 12, 1}, {1, 1, 1}, false};
    assert_same_pieces(count_shape(&cube, in_corner_block, PHASE_SOLID), (struct pieces){1, 1, {0}, 1 / 27., 1 / 27.});
    assert_same_pieces(count_shape(&cube, in_corner_block, PHASE_VOID),
                       (struct pieces){1, 0, {true, true, true}, 26 / 27., 26 / 27.});
    assert_same_pieces(count_shape(&cube, in_rod_along_y, PHASE_SOLID),
                       (struct pieces){1, 0, {false, true, false}, 1 / 144., 1 / 144.});
    assert_same_pieces(count_shape(&square, in_diagonal_band, PHASE_SOLID),
                       (struct pieces){1, 0, {true, true, false}, 1 / 6., 1 / 6.});
}

int main(void)
{
    const struct test tests[] = {TEST(random_cells_match_a_flood_fill),
                                 TEST(touching_opposite_faces_is_not_percolating)};
    return run_on_ranks("pieces", tests, sizeof tests / sizeof tests[0]);
}
