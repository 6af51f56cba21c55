// What a machine did by itself between two runs. The cases of one size and type, a batch, are sampled in
// turn, so its moods fall on them all, and the algorithms that did not change bear witness to them.
// Each part is capped at what a machine is seen to do, so a change that slows every case still shows.
#include "verdict.h"

#include "base/base.h"
#include "base/statistics.h"
#include "winners.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double most_per_launch_us = 0.25;
// In units of the device's noise, which is the reach of its typical interval.
static const double most_in_run = 1, most_in_batch = 3, doubt_left = 0.5;

enum { LEAST_WITNESSES = 3 };

typedef struct {
    size_t device, batch;
    pair_t *pair;
} member_t;

typedef struct {
    const member_t *members;
    size_t count;
    double per_launch_us, change, noise;
} batch_drift_t;

static int compare_members(const void *a, const void *b)
{
    const member_t *x = a, *y = b;
    if (x->device != y->device)
        return x->device < y->device ? -1 : 1;
    if (x->batch != y->batch)
        return x->batch < y->batch ? -1 : 1;
    return strcmp(x->pair->before->algorithm, y->pair->before->algorithm);
}

static double clamp(double value, double limit)
{
    return fmax(-limit, fmin(limit, value));
}

static double launch_drift(const pair_t *pair, const batch_drift_t *batch)
{
    double size = log1p(fabs(batch->per_launch_us) * launches_of(pair) / shorter_time_us(pair));
    return copysign(size, batch->per_launch_us);
}

typedef enum { CHANGE_PER_LAUNCH, CHANGE_LEFT, NOISE } question_t;

static double answer(const pair_t *pair, question_t question, const batch_drift_t *batch)
{
    if (question == CHANGE_PER_LAUNCH)
        return (pair->after->median_us - pair->before->median_us) / launches_of(pair);
    return question == CHANGE_LEFT ? log(pair->ratio) - launch_drift(pair, batch) : noise_of(pair);
}

// Each algorithm has one vote, however many shapes it has, so that a changed one cannot carry the median.
// NaN with too few of them. `room` holds a value for each member.
static double poll(const batch_drift_t *batch, question_t question, double *room)
{
    const member_t *members = batch->members;
    size_t votes = 0;
    for (size_t first = 0, end = 0; first < batch->count; first = end) {
        for (; end < batch->count && compare_members(&members[first], &members[end]) == 0; end++)
            room[end] = answer(members[end].pair, question, batch);
        room[votes++] = sort_for_median(room + first, end - first);
    }
    return votes >= LEAST_WITNESSES ? sort_for_median(room, votes) : NAN;
}

// Returns how many batches have enough witnesses.
static size_t poll_batches(const member_t *members, size_t count, batch_drift_t *batches, double *room)
{
    size_t polled = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].batch == members[first].batch)
            end++;
        batch_drift_t batch = {.members = members + first, .count = end - first};
        double per_launch_us = poll(&batch, CHANGE_PER_LAUNCH, room);
        if (isnan(per_launch_us))
            continue;
        batch.per_launch_us = clamp(per_launch_us, most_per_launch_us);
        batch.change = poll(&batch, CHANGE_LEFT, room);
        batch.noise = poll(&batch, NOISE, room);
        batches[polled++] = batch;
    }
    return polled;
}

static void judge_device(const member_t *members, size_t count, double margin, double *room)
{
    batch_drift_t *batches = allocate_zeroed(count / LEAST_WITNESSES, sizeof *batches);
    size_t polled = poll_batches(members, count, batches, room);
    for (size_t i = 0; i < polled; i++) {
        room[i] = batches[i].change;
        room[polled + i] = batches[i].noise;
    }
    double run_change = polled ? sort_for_median(room, polled) : 0,
           noise = polled ? sort_for_median(room + polled, polled) : 0;
    for (const batch_drift_t *batch = batches; batch < batches + polled; batch++) {
        double drift =
            clamp(run_change, most_in_run * noise) + clamp(batch->change - run_change, most_in_batch * noise);
        for (const member_t *member = batch->members; member < batch->members + batch->count; member++)
            judge_times(member->pair, drift + launch_drift(member->pair, batch), doubt_left * noise, margin);
    }
    free(batches);
}

void allow_for_drift(pair_t *pairs, size_t count, double margin)
{
    grouping_t devices = {.by = BY_DEVICE}, batches = {.by = BY_TYPE | BY_SIZE | BY_PLACEMENT};
    member_t *members = allocate_zeroed(count, sizeof *members);
    double *room = allocate_zeroed(count, sizeof *room);
    size_t timed = 0;
    for (pair_t *pair = pairs; pair < pairs + count; pair++)
        if (!isnan(pair->ratio) && !row_ran_on_host(pair->before))
            members[timed++] =
                (member_t){grouping_add(&devices, pair->before), grouping_add(&batches, pair->before), pair};
    grouping_free(&devices);
    grouping_free(&batches);
    qsort(members, timed, sizeof *members, compare_members);
    for (size_t first = 0, end = 0; first < timed; first = end) {
        while (end < timed && members[end].device == members[first].device)
            end++;
        judge_device(members + first, end - first, margin, room);
    }
    free(members);
    free(room);
}
