/* Shared by the tests of the readers and writers. */
#ifndef STARCELL_TESTS_IO_SUPPORT_H
#define STARCELL_TESTS_IO_SUPPORT_H

#include "base/error.h"
#include "io/volume/design.h"
#include "tests/harness.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { FILE_ROOM = 1 << 17 };

/* `call` fails with `code`, and the message contains `part`. */
#define ASSERT_FAILS(call, code, part)                                                                                 \
    do {                                                                                                               \
        error_set("no error");                                                                                         \
        const int found_status_ = (call);                                                                              \
        CU_ASSERT_EQUAL(found_status_, code);                                                                          \
        ASSERT_CONTAINS(error_message(), part);                                                                        \
    } while (0)

/* Returns the path. */
static inline const char *write_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = temp_path(name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    const size_t written = fwrite(bytes, 1, size, file);
    REQUIRE(fclose(file) == 0 && written == size);
    return path;
}

static inline const char *write_string(const char *name, const char *text)
{
    return write_bytes(name, text, strlen(text));
}

/* The content, with a NUL after it, lasts until the next call. */
static inline char *read_file(const char *path, size_t *size)
{
    static char bytes[FILE_ROOM + 1];
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    const size_t found = fread(bytes, 1, FILE_ROOM, file);
    REQUIRE(fclose(file) == 0 && found < FILE_ROOM);
    bytes[found] = '\0';
    if (size)
        *size = found;
    return bytes;
}

static inline bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Opens a design and reads all of it. */
static inline int read_design(const char *path, enum design_values kind, double *values, size_t room)
{
    struct design_file *file = NULL;
    TRY(design_open(&file, path, kind));
    REQUIRE(grid_points(design_grid(file)) <= room);
    const int status = design_read(file, values, 0, design_grid(file)->n[0]);
    design_close(file);
    return status;
}

static inline void keep_notice(const char *text, void *closure)
{
    snprintf(closure, ERROR_MESSAGE_SIZE, "%s", text);
}

/* Returns a text that holds the last notice from now on. */
static inline const char *watch_notices(void)
{
    static char last[ERROR_MESSAGE_SIZE];
    last[0] = '\0';
    notice_set_handler(keep_notice, last);
    return last;
}

#endif
