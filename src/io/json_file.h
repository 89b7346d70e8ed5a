/* JSON text as editors save it. Duplicate keys are refused. The caller releases `root`. */
#ifndef STARCELL_IO_JSON_FILE_H
#define STARCELL_IO_JSON_FILE_H

#include <jansson.h>

/* UTF-8 or UTF-16, with or without a byte order mark. `path` may be a pipe. */
int read_json_file(const char *path, json_t **root);
/* UTF-8. `origin` names the text in messages. */
int read_json_text(const char *text, size_t size, const char *origin, json_t **root);

#endif
