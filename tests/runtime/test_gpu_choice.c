/* The GPUs that a rank may take, on made-up machines. */
#include "base/error.h"
#include "runtime/machine/gpu_choice.h"
#include "runtime/machine/late_notice.h"
#include "tests/harness.h"

#include <stdio.h>
#include <string.h>

static const char *first_architecture, *other_architecture;
static char remark[ERROR_MESSAGE_SIZE];

static int describe(int index, struct gpu_description *gpu)
{
    *gpu = (struct gpu_description){.name = "made up"};
    snprintf(gpu->architecture, sizeof gpu->architecture, "%s", index == 0 ? first_architecture : other_architecture);
    return STARCELL_OK;
}

static struct gpu_inventory machine_with(int count, const char *gpus, const char *code)
{
    first_architecture = other_architecture = gpus;
    return (struct gpu_inventory){count, describe, "HIP finds none", 8, code, NULL};
}

static void keep_remark(const char *text, void *unused)
{
    (void)unused;
    snprintf(remark, sizeof remark, "%s", text);
}

/* The usable GPUs as "0 1 ", or the cause of the refusal. */
static const char *usable(struct gpu_inventory inventory, enum device_choice device, int index)
{
    static char list[256];
    struct usable_gpus gpus;
    const int status =
        gpus_find_usable(&gpus, &inventory, &(struct context_request){.device = device, .gpu_index = index});
    remark[0] = list[0] = '\0';
    late_notices_deliver();
    for (int i = 0; i < gpus.count; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%d ", gpus.index[i]);
    return status == STARCELL_OK ? list : error_message();
}

static void code_fits_the_gpus_that_can_run_it(void)
{
    static const struct {
        const char *gpu, *code;
        bool fits;
    } cases[] = {{"gfx942", "gfx90a", false}, {"gfx942", "gfx90a gfx942", true}, {"gfx90a", "gfx90a:xnack+", true},
                 {"gfx90", "gfx90a", false},  {"gfx1030", "gfx103", false},      {"gfx942", "gfx9-4-generic", true},
                 {"gfx942", "native", true},  {"sm_90", "sm_90", true},          {"sm_120", "sm_90", true},
                 {"sm_80", "sm_90", false},   {"sm_80", "sm_100 sm_75", true},   {"sm_100", "sm_90a", false},
                 {"sm_90", "sm_90a", true}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct gpu_inventory inventory = machine_with(1, cases[i].gpu, cases[i].code);
        struct gpu_description gpu;
        CU_ASSERT_EQUAL(gpu_check_usable(&inventory, 0, &gpu), cases[i].fits ? STARCELL_OK : STARCELL_ERR_RESOURCES);
    }
}

static void a_gpu_without_code_is_refused_with_the_flag(void)
{
    const struct gpu_inventory inventory = machine_with(2, "gfx942", "gfx90a");
    ASSERT_CONTAINS(usable(inventory, DEVICE_GPU, -1), "--with-hip-arch=gfx942");
    ASSERT_CONTAINS(usable(inventory, DEVICE_GPU, 0), "--with-hip-arch=gfx942");
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_AUTO, -1), "");
    ASSERT_CONTAINS(remark, "on the CPU");
    ASSERT_CONTAINS(remark, "--with-hip-arch=gfx942");
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_CPU, -1), "");
    CU_ASSERT_STRING_EQUAL(remark, "");
    other_architecture = "gfx90a";
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_GPU, -1), "1 ");
    ASSERT_CONTAINS(remark, "GPU 0 (made up) is gfx942");
}

static void no_index_passes_the_end_of_starpus_arrays(void)
{
    struct gpu_inventory inventory = machine_with(24, "gfx942", "gfx942");
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_AUTO, -1), "0 1 2 3 4 5 6 7 ");
    ASSERT_CONTAINS(remark, "only 8 of 24");
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_GPU, 7), "7 ");
    ASSERT_CONTAINS(usable(inventory, DEVICE_GPU, 8), "--enable-maxhipdev=24");
    ASSERT_CONTAINS(usable(inventory, DEVICE_GPU, 24), "GPUs 0 to 23");
    inventory.most = 24;
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_GPU, 23), "23 ");
    CU_ASSERT_STRING_EQUAL(remark, "");
}

static void starpus_list_narrows_the_choice(void)
{
    struct gpu_inventory inventory = machine_with(12, "gfx942", "gfx942");
    inventory.listed = "3 1";
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_AUTO, -1), "3 1 ");
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_GPU, 2), "2 ");
    inventory.listed = "9";
    ASSERT_CONTAINS(usable(inventory, DEVICE_GPU, -1), "not GPU 9");
    inventory.listed = "2,12";
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_GPU, -1), "2 ");
    inventory.listed = "12";
    ASSERT_CONTAINS(usable(inventory, DEVICE_AUTO, -1), "\"12\"; this machine has GPUs 0 to 11");
    inventory.listed = "1 all";
    ASSERT_CONTAINS(usable(inventory, DEVICE_AUTO, -1), "STARPU_WORKERS_HIPID is \"1 all\"");
}

static void a_machine_without_gpus_says_nothing_unless_one_is_asked_for(void)
{
    const struct gpu_inventory inventory = machine_with(0, "", "gfx942");
    CU_ASSERT_STRING_EQUAL(usable(inventory, DEVICE_AUTO, -1), "");
    CU_ASSERT_STRING_EQUAL(remark, "");
    ASSERT_CONTAINS(usable(inventory, DEVICE_GPU, 0), "HIP finds none");
}

static void an_mi300a_is_an_apu_whatever_rocm_says(void)
{
    CU_ASSERT(gpu_is_apu(&(struct gpu_description){.name = "AMD Instinct MI300A"}, "unknown"));
    CU_ASSERT(gpu_is_apu(&(struct gpu_description){.name = "AMD Radeon Graphics"}, "AMD Instinct MI300A Accelerator"));
    CU_ASSERT(gpu_is_apu(&(struct gpu_description){.shares_host_memory = true}, "unknown"));
    CU_ASSERT(!gpu_is_apu(&(struct gpu_description){.name = "AMD Instinct MI300X"}, "AMD EPYC 9654"));
}

int main(void)
{
    notice_set_handler(keep_remark, NULL);
    const struct test tests[] = {TEST(code_fits_the_gpus_that_can_run_it),
                                 TEST(a_gpu_without_code_is_refused_with_the_flag),
                                 TEST(no_index_passes_the_end_of_starpus_arrays),
                                 TEST(starpus_list_narrows_the_choice),
                                 TEST(a_machine_without_gpus_says_nothing_unless_one_is_asked_for),
                                 TEST(an_mi300a_is_an_apu_whatever_rocm_says)};
    return RUN_TESTS("gpu_choice", tests);
}
