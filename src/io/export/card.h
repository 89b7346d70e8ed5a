/* An Abaqus material card with an anisotropic stiffness. */
#ifndef STARCELL_IO_EXPORT_CARD_H
#define STARCELL_IO_EXPORT_CARD_H

#include "physics/material.h"

/* The stiffness is that of a 0/1 cell with this share of the settings' solid. */
int card_write(const char *path, const struct voigt_matrix *stiffness, double volume_fraction,
               const struct material *material);

#endif
