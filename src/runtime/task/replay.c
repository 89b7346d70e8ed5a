#include "runtime/task/replay.h"

#include "runtime/machine/gpu.h"
#include "runtime/task/batch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_STEPS = 16, KEPT_SEQUENCES = 8, RUNS_BEFORE_CAPTURE = 2 };

/* Everything that decides what a sequence launches. */
struct signature {
    char *bytes;
    size_t size;
};

struct sequence {
    struct signature signature;
    unsigned long last_use;
    int runs;
    void *graph;
};

static struct memory {
    struct sequence sequences[KEPT_SEQUENCES];
    unsigned long uses, epoch;
} memories[STARPU_NMAXWORKERS];

static atomic_ulong current_epoch;

static void launch(struct step *steps)
{
    for (struct step *step = steps; step; step = step->next) {
        step->call.stream = gpu_worker_stream();
        step->codelet->hip(&step->call);
        gpu_check_launches(step->codelet->name);
    }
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

static void forget_all(struct memory *memory)
{
    for (int i = 0; i < KEPT_SEQUENCES; i++)
        forget(&memory->sequences[i]);
}

/* The record of these steps, which replaces the least recently used if it is new; NULL if memory runs out. */
static struct sequence *recall(struct memory *memory, const struct step *steps)
{
    const unsigned long epoch = atomic_load(&current_epoch);
    if (memory->epoch != epoch)
        forget_all(memory);
    memory->epoch = epoch;
    const struct signature signature = sign(steps, malloc(sign(steps, NULL).size + 1));
    if (!signature.bytes)
        return NULL;
    struct sequence *oldest = memory->sequences;
    for (struct sequence *known = memory->sequences; known < memory->sequences + KEPT_SEQUENCES; known++) {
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

void replay_steps(struct step *steps)
{
    struct memory *memory = &memories[starpu_worker_get_id()];
    int count = 0;
    for (const struct step *step = steps; step; step = step->next)
        count++;
    struct sequence *sequence = count >= MIN_STEPS ? recall(memory, steps) : NULL;
    if (sequence) {
        sequence->last_use = ++memory->uses;
        /* The earlier runs have sized the scratch memory, which cannot grow during a capture. */
        if (!sequence->graph && sequence->runs++ == RUNS_BEFORE_CAPTURE && gpu_begin_capture()) {
            launch(steps);
            sequence->graph = gpu_end_capture();
        }
    }
    if (sequence && sequence->graph)
        gpu_launch_graph(sequence->graph);
    else
        launch(steps);
}

void replay_invalidate(void)
{
    atomic_fetch_add(&current_epoch, 1);
}

void replay_clean_up(void)
{
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        forget_all(&memories[worker]);
}
