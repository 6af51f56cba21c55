// Finds the line of tuning/defaults.tuning that is nearest to a problem. docs/tuning.md has the rules.
#include "design.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_DEFAULTS = 200 };
static default_t defaults[MOST_DEFAULTS];
static size_t default_count;

static void add_default(void *context, const tuning_entry_t *entry)
{
    enum { PATIENCE = 4096 }; // polls of a few hundred nanoseconds: far longer than a running group needs
    if (default_count == MOST_DEFAULTS)
        abort();
    const op_t *op = find_op(entry->op);
    const type_t *out = entry->out_type ? entry->out_type : usual_output(op, entry->type);
    default_t *line = &defaults[default_count++];
    *line = (default_t){*entry,
                        {entry->is_scan ? SCAN_INCLUSIVE : REDUCE, op, entry->type, .out = out,
                         .layout.kind = entry->layout.kind == TUNED_KEYS ? LAYOUT_KEYS : LAYOUT_FLAT},
                        {.groups = 1, .patience = PATIENCE, .window = 1}};
    apply_params(entry->params, &line->shape, context);
    if (line->shape.workers == 0) { // the line names only its design
        const default_t *first = defaults;
        while (first->shape.family != line->shape.family)
            first++;
        line->shape = first->shape;
    }
}

// The file is part of the program, and a test reads it.
static void read_defaults(void)
{
    fault_t fault;
    if (read_embedded_tuning(true, add_default, &fault, &fault) != STATUS_OK)
        abort();
}

const default_t *list_defaults(size_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_defaults);
    *count = default_count;
    return defaults;
}

// In elements of the job's type. A size that one work-group takes is the same on any device. Larger ones are
// counted for each compute unit, and reach a little further, so that 2^k + 1 has the shape of 2^k.
static uint64_t scale_size(uint64_t n, const default_t *line, const job_t *job)
{
    const uint64_t one_group = 64 * KIB / PACK_BYTES;
    uint64_t packs = min_u64(n, MAX_ELEMENTS) / pack_length(&line->problem);
    if (packs > one_group)
        packs = max_u64(one_group, with_slack(packs) * job->device->compute_units / line->entry.units);
    return n >= MAX_ELEMENTS ? MAX_ELEMENTS : packs * pack_length(&job->served.sample.problem);
}

static bounds_t sizes_of(const default_t *line, const job_t *job)
{
    uint64_t first = line->entry.first;
    return (bounds_t){first > 0 ? scale_size(first - 1, line, job) + 1 : 0,
                      scale_size(line->entry.last, line, job)};
}

// A line for rows or ragged segments is also for longer ones.
static bounds_t measures_of(const default_t *line, const job_t *job)
{
    tuned_layout_t layout = line->entry.layout;
    uint64_t below = layout.kind == TUNED_ROWS || layout.kind == TUNED_RAGGED ? layout.measure / 2 : 0;
    below = below * pack_length(&job->served.sample.problem) / pack_length(&line->problem);
    return (bounds_t){below ? below + 1 : 0, MAX_ELEMENTS};
}

// 0 if the line's operator says nothing about the problem's.
static unsigned likeness_of_operators(const problem_t *line, const problem_t *problem)
{
    bool reduces_state =
        problem->primitive == REDUCE && state_size(problem) > total_type(problem->in, problem->out)->bytes;
    if (kernel_operator(line) == kernel_operator(problem))
        return 3;
    return line->op->finds_index && (reduces_state || problem->op->finds_index) ? 2 : line->op == ops[OP_SUM];
}

// Higher is nearer, and 0 is of no use.
static uint64_t nearness(const default_t *line, const job_t *job, bool is_in_range)
{
    const tuning_entry_t *entry = &line->entry;
    const problem_t *problem = &job->served.sample.problem, *own = &line->problem;
    bool is_nvidia = strcmp(entry->device, "nvidia") == 0;
    if (is_nvidia && job->device->shuffles != SHUFFLES_PTX)
        return 0;
    bool is_as_wide = pack_length(own) == pack_length(problem) &&
                      (!entry->out_type || own->in->bytes == problem->in->bytes);
    unsigned likeness = likeness_of_operators(own, problem);
    bool applies = is_in_range && likeness > 0 && entry->is_scan == (problem->primitive != REDUCE) &&
                   entry->layout.kind == job->served.layout.kind &&
                   entry->layout.is_shifted == job->served.layout.is_shifted &&
                   (is_as_wide || (own->in->bytes == 4 && !entry->out_type));
    // Each counts for more than all those after it.
    const unsigned marks[] = {applies,
                              is_nvidia,
                              likeness,
                              ceil_log2(measures_of(line, job).least + 1),
                              is_as_wide,
                              entry->out_type != NULL,
                              is_float_sum(own) == is_float_sum(problem)};
    uint64_t score = (strcmp(entry->device, "cpu") == 0) == job->device->is_gpu ? 1 : 2;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        score = score << 8 | (applies ? marks[i] : 0);
    return score;
}

static bool can_serve(const default_t *line, const job_t *job, family_t family)
{
    const char *reason = NULL;
    return (family == ANY_FAMILY ? line->shape.family != GLOBAL : line->shape.family == family) &&
           find_design(job, (family_t)line->shape.family, &reason);
}

const default_t *find_default(job_t *job, family_t family)
{
    size_t count = 0;
    const default_t *lines = list_defaults(&count), *nearest = NULL;
    problem_class_t *served = &job->served;
    uint64_t best = 0, n = served->sample.problem.n, measure = served->layout.measure;
    for (const default_t *line = lines; line < lines + count; line++) {
        uint64_t score = nearness(
            line, job, is_within(sizes_of(line, job), n) && is_within(measures_of(line, job), measure));
        if (score > best && can_serve(line, job, family))
            best = score, nearest = line;
    }
    // The class ends where that line does, or where another may take over.
    for (const default_t *line = lines; line < lines + count; line++) {
        uint64_t score = nearness(line, job, true);
        if (score >= best && score > nearness(line, job, false) && can_serve(line, job, family) &&
            split_bounds(&served->measure, measure, measures_of(line, job)))
            split_bounds(&served->n, n, sizes_of(line, job));
    }
    return nearest;
}
