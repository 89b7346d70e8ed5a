#include "codelets/geometry/forest.h"

#include <stdlib.h>

enum { FIRST_ROOM = 1024 };

bool forest_add(struct forest *forest, unsigned winds)
{
    if (forest->count == forest->room) {
        const long room = forest->room ? 2 * forest->room : FIRST_ROOM;
        struct forest_node *nodes = realloc(forest->nodes, (size_t)room * sizeof *nodes);
        if (!nodes)
            return false;
        forest->nodes = nodes;
        forest->room = room;
    }
    forest->nodes[forest->count] = (struct forest_node){.link.part = forest->count, .winds = winds};
    forest->count++;
    return true;
}

void forest_release(struct forest *forest)
{
    free(forest->nodes);
    *forest = (struct forest){0};
}

static struct image moved(struct image image, int times, struct image step)
{
    for (int a = 0; a < 3; a++)
        image.along[a] += times * step.along[a];
    return image;
}

/* With path halving. A root's own image is 0. */
static struct place find_root(struct forest_node *nodes, struct place at)
{
    while (nodes[at.part].link.part != at.part) {
        struct place *link = &nodes[at.part].link;
        const struct place above = nodes[link->part].link;
        *link = (struct place){above.part, moved(link->image, 1, above.image)};
        at = (struct place){link->part, moved(at.image, 1, link->image)};
    }
    return at;
}

void forest_join(struct forest *forest, struct place a, struct place b, struct image step)
{
    struct forest_node *nodes = forest->nodes;
    a = find_root(nodes, a);
    b = find_root(nodes, b);
    const struct image gap = moved(moved(a.image, 1, step), -1, b.image);
    if (a.part == b.part) {
        for (int axis = 0; axis < 3; axis++)
            nodes[a.part].winds |= (unsigned)(gap.along[axis] != 0) << axis;
        return;
    }
    const long first = a.part < b.part ? a.part : b.part, later = a.part + b.part - first;
    nodes[later].link = (struct place){first, moved((struct image){{0}}, later == b.part ? 1 : -1, gap)};
    nodes[first].winds |= nodes[later].winds;
}

long forest_number_sets(struct forest *forest)
{
    long sets = 0;
    for (long part = 0; part < forest->count; part++) {
        struct forest_node *node = &forest->nodes[part];
        const struct forest_node *parent = &forest->nodes[node->link.part];
        if (parent == node)
            node->link.part = sets++;
        else
            *node = (struct forest_node){{parent->link.part, moved(node->link.image, 1, parent->link.image)},
                                         parent->winds};
    }
    return sets;
}
