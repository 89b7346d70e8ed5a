/* A picture, a TIFF stack or a folder of slices as a grid: x runs to the right, y up, and z through the slices. */
#ifndef STARCELL_IO_VOLUME_STACK_H
#define STARCELL_IO_VOLUME_STACK_H

#include "base/grid.h"

struct stack;

/* A folder's PNG and TIFF files are taken in the numerical order of their names. One slice gives a 2D grid. */
int stack_open(struct stack **stack, const char *path, struct grid *grid);
/* The grey value of white. */
double stack_white(const struct stack *stack);
/* The grey values of planes [first, first + count). Each call decodes all slices. */
int stack_read(const struct stack *stack, double *values, int first, int count);
/* NULL is allowed. */
void stack_close(struct stack *stack);

#endif
