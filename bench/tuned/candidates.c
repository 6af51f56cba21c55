// The shapes that `bench-run tune` tries. It goes from the default to ever faster neighbours.
#include "design.h"

#include <stdlib.h>

typedef struct {
    case_t c;
    const device_facts_t *device;
    const tuning_entry_t *origin; // the default whose device its shapes are counted for
    candidates_t *candidates;
} search_t;

// Keeps the shape if the device can run it, and it is not an earlier one once it has been fitted.
static bool offer(search_t *search, tuning_t shape)
{
    const char *reason = NULL;
    candidates_t *candidates = search->candidates;
    job_t job = {class_of(&search->c), .device = search->device};
    job.design = find_design(&job, (family_t)shape.family, &reason);
    if (!job.design || candidates->count == MAX_CANDIDATES || shape.workers == 0 || shape.packs == 0)
        return false;
    fit_shape(&job, shape, search->origin);
    case_t c = search->c;
    char *params = candidates->params[candidates->count];
    describe_tuning(job.tuning, job.design->search, params);
    for (size_t i = 0; i < candidates->count; i++)
        if (strcmp(params, candidates->params[i]) == 0)
            return false;
    plan_t plan;
    c.params = params;
    if (make_plan(&c, search->device, &plan, &(fault_t){""}) != STATUS_OK)
        return false;
    candidates->shapes[candidates->count++] = shape;
    return true;
}

// The next value of one choice, up and down, that makes a difference. `word` is as in "rows=1,2,4".
static void offer_neighbours(search_t *search, tuning_t shape, const char *word)
{
    unsigned values[16], count = 0, *knob = find_knob(&shape, word), own = *knob;
    for (char *rest = strchr(word, '='); count < COUNT_OF(values) && (*rest == '=' || *rest == ',');)
        values[count++] = (unsigned)strtoul(rest + 1, &rest, 10);
    for (unsigned i = 0; i < count && !((*knob = values[i]) > own && offer(search, shape));)
        i++;
    while (count > 0 && !((*knob = values[count - 1]) < own && offer(search, shape)))
        count--;
}

void list_candidates(const case_t *c, const device_facts_t *device, const tuning_t *best,
                     candidates_t *candidates)
{
    job_t job = {class_of(c), .device = device};
    const default_t *line = find_default(&job, device->cuts_loops_short ? GLOBAL : ANY_FAMILY);
    const char *reason = NULL;
    candidates->count = 0;
    if (!line)
        return;
    search_t search = {*c, device, &line->entry, candidates};
    tuning_t shape = best ? *best : line->shape;
    offer(&search, line->shape);
    offer(&search, shape);
    for (const char *word = find_design(&job, (family_t)shape.family, &reason)->search; word && *word;
         word = strchr(word + 1, ' '))
        offer_neighbours(&search, shape, word + (*word == ' '));
    if (shape.family < STRIPS)
        return;
    // The same tile, among more work-items and among fewer.
    tuning_t more = shape, fewer = shape;
    more.workers *= 2, more.packs /= 2, fewer.workers /= 2, fewer.packs *= 2;
    offer(&search, more);
    offer(&search, fewer);
    for (family_t family = STRIPS; family < ANY_FAMILY && !best; family++)
        if ((line = find_default(&job, family)))
            offer(&search, line->shape);
}
