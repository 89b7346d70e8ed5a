#include "design/room.h"

#include "design/part.h"
#include "objective/concurrency.h"

static int allocate_last_stage(void *closure)
{
    struct driver driver = *(struct driver *)closure;
    int status = driver_begin(&driver, driver.plan->run.stages.count - 1);
    if (status == STARCELL_OK)
        status = driver_allocate_stage(&driver);
    driver_end(&driver);
    return status;
}

static int with_host_fields(struct driver *driver, int count, int (*allocate)(void *closure))
{
    enum { MOST_FIELDS = 3 };
    struct field *fields[MOST_FIELDS] = {NULL};
    int status = STARCELL_OK;
    for (int f = 0; f < count && status == STARCELL_OK; f++)
        status = field_create_host(&fields[f], driver->context, &driver->plan->grid);
    driver->returned = fields[0];
    driver->options.masks = driver->plan->run.has_masks ? fields[1] : NULL;
    if (status == STARCELL_OK)
        status = allocate(driver);
    for (int f = 0; f < count; f++)
        field_destroy(fields[f]);
    return status;
}

static int allocate_judging(void *closure)
{
    const struct driver *driver = closure;
    TRY(measure_allocate(driver->context, &driver->plan->grid));
    return part_allocate(driver->context, driver->plan);
}

/* The draft, and later its refined level set and voxels. Steps on the finest grid are taken only if they fit then. */
static int allocate_drafting(void *closure)
{
    struct driver driver = *(struct driver *)closure;
    TRY(with_host_fields(&driver, 2, allocate_judging));
    const struct plan draft = plan_draft(driver.plan);
    driver.plan = &draft;
    return with_host_fields(&driver, 2, allocate_last_stage);
}

/* The caller's design, masks and level set, and the most that the run adds to them. */
static int allocate_run(void *closure)
{
    const struct run_plan *run = &((struct driver *)closure)->plan->run;
    return with_host_fields(closure, 1 + run->has_masks + run->printable,
                            run->drafts ? allocate_drafting : allocate_last_stage);
}

int design_memory_need(struct context *context, const struct plan *plan, struct memory_amount *need)
{
    struct design_result result = {0};
    struct driver driver = driver_of(context, plan, &(struct design_request){0}, &result);
    return context_dry_run(context, allocate_run, &driver, need);
}

/* The optimiser gains more from the device than a second solve at a time does. */
static int find_room_for_optimizer(struct driver *driver, int (*allocate)(void *closure))
{
    driver->lacks_room = false;
    if (driver->plan->run.site != SITE_AUTOMATIC || !context_has_gpu(driver->context))
        return STARCELL_OK;
    struct driver frugal = *driver;
    struct memory_amount need;
    frugal.options.problem.most_solves = 1;
    TRY(context_dry_run(driver->context, allocate, &frugal, &need));
    const int status = context_check_memory(driver->context, need);
    driver->lacks_room = status == STARCELL_ERR_RESOURCES;
    return driver->lacks_room ? STARCELL_OK : status;
}

static int find_room(struct driver *driver, int (*allocate)(void *closure))
{
    TRY(find_room_for_optimizer(driver, allocate));
    TRY(problem_fit_memory(driver->context, &driver->options.problem, allocate, driver));
    if (driver->lacks_room)
        notice("the GPU has no room for the optimiser's vectors on the finest grid; they stay on the host, which is "
               "slower");
    return STARCELL_OK;
}

int design_fit_memory(struct context *context, const struct plan *plan, struct design_room *room)
{
    struct design_result result = {0};
    struct driver driver = driver_of(context, plan, &(struct design_request){0}, &result);
    TRY(find_room(&driver, allocate_run));
    *room = (struct design_room){driver.options.problem.most_solves, driver.lacks_room};
    return STARCELL_OK;
}

int room_for_last_stage(struct driver *driver, bool *fits)
{
    driver->stages = driver->plan->run.stages;
    const int status = find_room(driver, allocate_last_stage);
    *fits = status == STARCELL_OK;
    return status == STARCELL_ERR_RESOURCES ? STARCELL_OK : status;
}
