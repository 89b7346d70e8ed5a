/* On a terminal, the last line of standard error tells what runs. Its clock keeps going through a long step. */
#ifndef STARCELL_PROGRAM_STATUS_LINE_H
#define STARCELL_PROGRAM_STATUS_LINE_H

/* Shows a text and the run's seconds, until the line is hidden. */
void status_line_show(const char *text, double seconds);
/* Call it before printing. */
void status_line_hide(void);
/* Shows what was hidden. */
void status_line_restore(void);
void status_line_end(void);

#endif
