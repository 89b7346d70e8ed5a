/* What a run holds at once, found by dry runs; design.h declares the calls for a whole run. Collective. */
#ifndef STARCELL_DESIGN_ROOM_H
#define STARCELL_DESIGN_ROOM_H

#include "design/driver.h"

/* Makes the driver, which holds no model, as frugal as its last stage needs beside the fields that exist. */
int room_for_last_stage(struct driver *driver, bool *fits);

#endif
