#include "base/output.h"
#include "base/path.h"
#include "tests/io/support.h"

#include <sys/stat.h>
#include <utime.h>

static void refuses_what_cannot_be_written(void)
{
    REQUIRE(mkfifo(temp_path("pipe"), S_IRWXU) == 0);
    write_string("plain", "");
    ASSERT_FAILS(path_check_writable(temp_path("none/a.nc")), STARCELL_ERR_ARGUMENT, "its folder does not exist");
    ASSERT_FAILS(path_check_writable(temp_path("none/")), STARCELL_ERR_ARGUMENT, "its folder does not exist");
    ASSERT_FAILS(path_check_writable(temp_path("plain/a.nc")), STARCELL_ERR_ARGUMENT, "Not a directory");
    ASSERT_FAILS(path_check_writable(temp_path(".")), STARCELL_ERR_ARGUMENT, "it is a folder");
    ASSERT_FAILS(path_check_writable(temp_path("pipe")), STARCELL_ERR_ARGUMENT, "not a regular file");
    REQUIRE_OK(path_check_writable(temp_path("new.nc")));
    CU_ASSERT_FALSE(exists(temp_path("new.nc")));
}

static void compares_names(void)
{
    REQUIRE(symlink("future", temp_path("link")) == 0);
    CU_ASSERT(path_same_file(temp_path("link"), temp_path("./future")));
    CU_ASSERT_FALSE(path_same_file(temp_path("link"), temp_path("other")));
    CU_ASSERT(path_has_extension("a.NPY", ".npy") && !path_has_extension("npy", ".npy"));
}

static void keeps_the_earlier_file_unless_published(void)
{
    const char *path = write_string("kept", "earlier");
    struct output output;
    REQUIRE_OK(output_open(&output, path));
    REQUIRE_OK(output_write(&output, "new", 3));
    CU_ASSERT(exists(temp_path("kept.starcell-part")));
    output_close(&output);
    CU_ASSERT_STRING_EQUAL(read_file(path, NULL), "earlier");
    CU_ASSERT_FALSE(exists(temp_path("kept.starcell-part")));
}

static void writes_through_a_link_and_keeps_permissions(void)
{
    const char *path = write_string("private", "earlier");
    REQUIRE(chmod(path, S_IRUSR | S_IWUSR) == 0 && symlink(path, temp_path("alias")) == 0);
    const char *part = write_string("private.starcell-part", "left by a killed run");
    REQUIRE(utime(part, &(struct utimbuf){0}) == 0);
    REQUIRE_OK(output_write_text(temp_path("alias"), "new"));
    CU_ASSERT_STRING_EQUAL(read_file(path, NULL), "new");
    struct stat status;
    CU_ASSERT(stat(path, &status) == 0 && (status.st_mode & ACCESSPERMS) == (S_IRUSR | S_IWUSR));
}

static int try_to_open(const char *path)
{
    struct output output;
    const int status = output_open(&output, path);
    output_close(&output);
    return status;
}

static void admits_one_writer_at_a_time(void)
{
    const char *path = temp_path("shared");
    struct output first;
    REQUIRE_OK(output_open(&first, path));
    REQUIRE_OK(output_write(&first, "first", 5));
    for (int round = 0; round < 2; round++) {
        ASSERT_FAILS(try_to_open(temp_path("./shared")), STARCELL_ERR_ARGUMENT, "another run is writing it");
        REQUIRE_OK(output_publish(&first));
        ASSERT_FAILS(try_to_open(path), STARCELL_ERR_ARGUMENT, "another run is writing it");
        REQUIRE_OK(output_renew(&first));
        REQUIRE_OK(output_carry_over(&first, 0, 0, 5));
    }
    output_close(&first);
    REQUIRE_OK(try_to_open(path));
    CU_ASSERT_STRING_EQUAL(read_file(path, NULL), "first");
}

int main(void)
{
    const struct test tests[] = {TEST(refuses_what_cannot_be_written), TEST(compares_names),
                                 TEST(keeps_the_earlier_file_unless_published),
                                 TEST(writes_through_a_link_and_keeps_permissions), TEST(admits_one_writer_at_a_time)};
    return RUN_TESTS("output", tests);
}
