/* Notices that arise while a context starts or ends. The process is locked then, and other contexts may be paused, so a
 * handler that called the library would wait for ever. */
#ifndef STARCELL_RUNTIME_MACHINE_LATE_NOTICE_H
#define STARCELL_RUNTIME_MACHINE_LATE_NOTICE_H

/* Keeps a notice on this thread. It is dropped if memory runs out. */
void late_notice(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Hands this thread's to the handler, and keeps its error message. */
void late_notices_deliver(void);

#endif
