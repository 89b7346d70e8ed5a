/* What a cell is worth against its target and its limits, in words. The closing lines of a run and the HTML report both
 * show these. Nothing here is collective, and the job has its misfit. */
#ifndef STARCELL_COMMANDS_JUDGEMENT_H
#define STARCELL_COMMANDS_JUDGEMENT_H

#include "commands/job.h"
#include "design/score.h"

/* A part, or else a 0/1 cell. */
struct judged {
    bool is_part;
    const struct evaluation *evaluation; /* NULL if the solves failed */
    enum flaw flaw;                      /* of a part */
    struct widths widths;                /* of a part, outside the masks */
    long pieces;                         /* of a 0/1 cell */
};

struct words {
    char text[512];
};

/* The error that target.tolerance limits; NAN for a maximum. */
double judgement_error(const struct job *job, const struct evaluation *evaluation);
/* A clause, which is empty if there is no flaw. */
struct words judgement_flaw(const struct plan *plan, const struct judged *part);
/* One sentence. `holds` tells whether it is good news. */
struct words judgement_verdict(const struct job *job, const struct judged *cell, bool *holds);

#endif
