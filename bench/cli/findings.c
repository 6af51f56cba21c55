// The account of each fault that closes a run.
#include "cli.h"

#include "base/base.h"
#include "document/document.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

void findings_add(findings_t *findings, const failure_t *failure)
{
    enum { MOST = 12 };
    const replay_t *replay = &failure->replay;
    for (const failure_t *known = findings->failures; known < findings->failures + findings->count; known++)
        if ((known->warning ? known->warning == failure->warning
                            : !failure->warning && known->kind == failure->kind) &&
            known->replay.c.algorithm == replay->c.algorithm && known->replay.device == replay->device)
            return;
    if (findings->count == MOST || (replay->c.algorithm->traits & IS_BASELINE))
        return;
    findings->failures = grow(findings->failures, findings->count, &findings->capacity, sizeof *failure);
    findings->failures[findings->count++] = *failure;
}

void findings_add_unchecked(findings_t *findings, const char *what_and_why)
{
    text_t line = {0};
    append_lines(&line, what_and_why, "  ");
    if (!strstr(text_chars(&findings->unchecked), line.chars))
        text_printf(&findings->unchecked, "%s", line.chars);
    text_free(&line);
}

void findings_free(findings_t *findings)
{
    free(findings->failures);
    text_free(&findings->unchecked);
}

static void append_replay(const failure_t *failure, const options_t *options, text_t *out)
{
    const replay_t *replay = &failure->replay;
    command_line_t line = {0};
    add_argument(&line, "%s", program_invocation_name);
    add_argument(&line, "check");
    add_argument(&line, "--device=%s:%u", backends[replay->device->backend]->name, replay->device->index);
    add_case_options(&line, replay);
    if (failure->kind == FAILURE_TIMEOUT)
        add_argument(&line, "--timeout=%g", options->settings.timeout_seconds);
    if (failure->kind == FAILURE_FINDING && !replay->c.algorithm->user)
        add_argument(&line, "--sanitize=all");
    text_printf(out, "  replay:");
    for (size_t i = 0; i < line.count; i++)
        text_append_shell_word(out, line.words[i]);
    text_printf(out, "\n");
    command_line_free(&line);
}

// Which work-item has an element is the kernel's own affair, so both usual layouts are given.
static void append_position(const replay_t *replay, uint64_t index, text_t *out)
{
    uint64_t wg = (uint64_t)replay->choices.wg.x * replay->choices.wg.y, items = replay->choices.items;
    if (wg * items > 0 && !(replay->c.algorithm->user && replay->c.algorithm->user->program)) {
        uint64_t place = index % (wg * items);
        text_printf(out, ": tile %" PRIu64 ", work-item %" PRIu64, index / (wg * items), place / items);
        if (place / items != place % wg)
            text_printf(out, " (or %" PRIu64 ", if work-items take elements in turn)", place % wg);
    }
    text_printf(out, "\n");
}

static void append_wrong_result(const failure_t *failure, bool shrunk, text_t *out)
{
    const replay_t *replay = &failure->replay;
    const case_t *c = &replay->c;
    const comparison_t *comparison = &failure->comparison;
    if (comparison->wrong_count > 0) {
        text_printf(out, "  first wrong index %" PRIu64 ", expected %s, actual %s", comparison->first_wrong,
                    format_value(c->problem.out, comparison->expected).chars,
                    format_value(c->problem.out, comparison->actual).chars);
        if (c->problem.primitive == REDUCE || c->problem.layout.spec)
            text_printf(out, "\n");
        else
            append_position(replay, comparison->first_wrong, out);
    }
    if (c->problem.n > 0 && !c->problem.layout.spec &&
        (c->problem.primitive == REDUCE || comparison->wrong_count == 0)) {
        uint64_t smaller = size_at_most(sizes_for(c), c->problem.n - 1);
        bool has_edge = shrunk && smaller > 0 && smaller < c->problem.n;
        if (has_edge)
            text_printf(out, "  n=%" PRIu64 " is right, so look at", smaller);
        text_printf(out, "%s the last element, in[%" PRIu64 "]", has_edge ? "" : " ", c->problem.n - 1);
        append_position(replay, c->problem.n - 1, out);
    }
}

static const char *const traits[] = {"a work-group size that is not a power of two",
                                     "a work-group of more than 32",
                                     "more than one item",
                                     "a 64-bit type",
                                     "a float type",
                                     "the operator that does not commute",
                                     "min or max"};

// A bit for each of those.
static unsigned traits_of(const row_t *row)
{
    const op_t *op = find_op(row->op);
    unsigned long wg = strtoul(row->wg, NULL, 10);
    bool has[COUNT_OF(traits)] = {wg & (wg - 1),           wg > 32,           row->items > 1,
                                  strstr(row->type, "64"), *row->type == 'f', op && !op->commutative,
                                  op && op->selects};
    unsigned bits = 0;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        bits |= (unsigned)has[i] << i;
    return bits;
}

// What sets a kernel's failures apart from the cases that passed often points straight at the cause.
static void append_pattern(const table_t *table, const user_kernel_t *kernel, text_t *out)
{
    unsigned all_failures_have = ~0U, all_passes_have = ~0U, failures = 0;
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        if (strcmp(row->algorithm, kernel->name) != 0 || strcmp(row->status, "skipped") == 0)
            continue;
        bool passed = strcmp(row->status, "ok") == 0;
        *(passed ? &all_passes_have : &all_failures_have) &= traits_of(row);
        failures += !passed;
    }
    for (size_t i = 0; failures > 0 && i < COUNT_OF(traits); i++)
        if ((all_failures_have & ~all_passes_have) >> i & 1)
            text_printf(out, "  every failure has %s; the cases without passed\n", traits[i]);
}

static void append_failure(const failure_t *failure, const options_t *options, bool shrunk, text_t *out)
{
    const replay_t *replay = &failure->replay;
    const case_t *c = &replay->c;
    fault_t title = {""};
    if (failure->warning)
        fault_describe(&title, "warning: %s: %s\n", c->algorithm->name, warning_summaries[failure->warning]);
    append_text(title.message, sizeof title.message, "%s on %s (%s), %s %s, n=%" PRIu64, c->algorithm->name,
                replay->device->name, backends[replay->device->backend]->name, c->problem.in->name,
                c->problem.op->name, c->problem.n);
    const layout_spec_t *spec = c->problem.layout.spec;
    if (spec)
        append_text(title.message, sizeof title.message, " %s", describe_spec(spec));
    if (replay->choices.items)
        append_text(title.message, sizeof title.message, " wg=%u items=%u",
                    replay->choices.wg.x * replay->choices.wg.y, replay->choices.items);
    append_text(title.message, sizeof title.message, "%s:\n%s",
                shrunk ? ", shrunk to the least size found" : "", failure->reason.message);
    text_printf(out, "\n");
    append_lines(out, title.message, "  ");
    if (failure->kind == FAILURE_RESULT)
        append_wrong_result(failure, shrunk, out);
    if (c->algorithm->user && c->algorithm->user->program && c->problem.n == 0 &&
        failure->kind == FAILURE_RESULT)
        text_printf(out, "  if it is not meant for an empty array, add '// size-min: 1' to its header\n");
    append_replay(failure, options, out);
    if (c->algorithm->user && c->algorithm->user->has_trace && failure->kind != FAILURE_BUILD &&
        !options->prints_trace)
        text_printf(out, "  add --print-trace to that to see its TRACE lines\n");
}

// A command must stay whole, and so must a line of code, which is indented further than the sentences.
static void append_fitted(text_t *out, const text_t *lines)
{
    for (char *rest = lines->chars, *line; rest && *rest; text_add(out, "\n")) {
        line = strsep(&rest, "\n");
        size_t indent = strspn(line, " ");
        if (indent > 2 || strncmp(line, "  replay:", strlen("  replay:")) == 0)
            text_add(out, line);
        else
            append_wrapped(out, &"  "[2 - indent], line + indent, stated_width());
    }
}

status_t explain_findings(findings_t *findings, const options_t *options, const sweep_t *sweep,
                          const table_t *table, text_t *out, fault_t *fault)
{
    text_t lines = {0};
    status_t status = STATUS_OK;
    for (failure_t *failure = findings->failures; failure < findings->failures + findings->count; failure++) {
        bool shrinks = can_shrink(failure) && !options->prints_trace && !options->settings.values_path;
        if (shrinks && (status = shrink_failure(&sweep->settings, failure, fault)) != STATUS_OK)
            break;
        append_failure(failure, options, shrinks && failure->replay.c.problem.n <= MAX_SHRUNK_SIZE, &lines);
        if (failure->replay.c.algorithm->user && failure->kind != FAILURE_TIMEOUT && !failure->warning)
            append_pattern(table, failure->replay.c.algorithm->user, &lines);
    }
    if (findings->unchecked.length > 0)
        text_printf(&lines, "\n%s", findings->unchecked.chars);
    append_fitted(out, &lines);
    text_free(&lines);
    return status;
}

status_t judge_run(const table_t *table, fault_t *fault)
{
    size_t problems = 0, attempted[2] = {0}, passed[2] = {0}; // by whether they are baselines
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        problems += row_is_problem(row);
        attempted[row_is_baseline(row)]++;
        passed[row_is_baseline(row)] += strcmp(row->status, "ok") == 0;
    }
    if (problems)
        return FAIL(fault, STATUS_WRONG, "%zu of %zu cases were wrong, failed or timed out", problems,
                    table->count);
    // Baselines count only where they are all that was asked for.
    if (passed[attempted[0] == 0] == 0)
        return FAIL(fault, STATUS_UNAVAILABLE, "every case was skipped");
    return STATUS_OK;
}
