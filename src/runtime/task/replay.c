#include "runtime/task/replay.h"

#include <string.h>

enum { MIN_STEPS = 16, RUNS_BEFORE_GRAPH = 2 };

static void queue_step(struct gpu_queue *queue, void *closure)
{
    struct step *step = closure;
    step->call.queue = queue;
    step->codelet->hip(&step->call);
}

static void queue_steps(struct gpu_queue *queue, void *steps)
{
    for (struct step *step = steps; step; step = step->next)
        queue_step(queue, step);
}

static void check(struct context *context, const char *what, const char *cause)
{
    if (cause)
        context_record_failure(context, what, cause);
}

static void append(struct signature *signature, const void *bytes, size_t size)
{
    if (signature->bytes)
        memcpy(signature->bytes + signature->size, bytes, size);
    signature->size += size;
}

/* Without `bytes` this only finds the size. A segment's address fixes its field, and so its shape. */
static struct signature sign(const struct step *steps, char *bytes)
{
    struct signature signature = {bytes, 0};
    for (const struct step *step = steps; step; step = step->next) {
        append(&signature, &step->codelet, sizeof(struct codelet *));
        append(&signature, &step->call.gate, sizeof step->call.gate);
        append(&signature, step->call.arguments, step->argument_bytes);
        append(&signature, step->segments, (size_t)step->segment_count * sizeof *step->segments);
    }
    return signature;
}

static void forget(struct sequence *sequence)
{
    if (sequence->graph)
        gpu_destroy_graph(sequence->graph);
    free(sequence->signature.bytes);
    *sequence = (struct sequence){0};
}

void replay_forget(struct replay *replay)
{
    for (int i = 0; i < KEPT_SEQUENCES; i++)
        forget(&replay->sequences[i]);
}

/* Where StarPU pipelines its tasks, the last one's graph may still be running. */
static void forget_on_worker(struct replay *replay, struct context *context)
{
    check(context, "a HIP kernel", gpu_finish_worker_stream());
    replay_forget(replay);
}

/* The record of these steps, which replaces the least recently used if it is new; NULL if memory runs out. */
static struct sequence *recall(struct replay *replay, const struct step *steps)
{
    const struct signature signature = sign(steps, malloc(sign(steps, NULL).size + 1));
    if (!signature.bytes)
        return NULL;
    struct sequence *oldest = replay->sequences;
    for (struct sequence *known = replay->sequences; known < replay->sequences + KEPT_SEQUENCES; known++) {
        if (known->signature.size == signature.size &&
            memcmp(known->signature.bytes, signature.bytes, signature.size) == 0) {
            free(signature.bytes);
            return known;
        }
        oldest = known->last_use < oldest->last_use ? known : oldest;
    }
    forget(oldest);
    oldest->signature = signature;
    return oldest;
}

void replay_steps(struct replay *replay, const struct task_plan *plan)
{
    const unsigned long releases = plan->context->releases;
    if (replay->releases != releases)
        forget_on_worker(replay, plan->context);
    replay->releases = releases;
    int count = 0;
    for (const struct step *step = plan->steps; step; step = step->next)
        count++;
    struct sequence *sequence = count >= MIN_STEPS ? recall(replay, plan->steps) : NULL;
    if (sequence) {
        sequence->last_use = ++replay->uses;
        /* The earlier runs have sized the scratch memory, whose address the graph keeps. A failure only costs the
         * graph: the steps are then launched one by one. */
        if (!sequence->graph && sequence->runs++ == RUNS_BEFORE_GRAPH)
            sequence->graph = gpu_build_graph(queue_steps, plan->steps);
    }
    if (sequence && sequence->graph) {
        check(plan->context, "a HIP graph", gpu_launch_graph(sequence->graph));
        return;
    }
    for (struct step *step = plan->steps; step; step = step->next)
        check(plan->context, step->codelet->name, gpu_run(queue_step, step));
}
