#include "resume.h"

#include "base/base.h"
#include "measure/child.h"
#include "rows.h"
#include <inttypes.h>
#include <stdlib.h>

enum { RUNS_AGAIN = 1 << AGAIN_EDITED | 1 << AGAIN_OTHER_INPUT | 1 << AGAIN_KILLED };

static bool has_other_source(const row_t *row, const grid_t *grid)
{
    for (const user_kernel_t *kernel = grid->kernels; kernel < grid->kernels + grid->kernel_count; kernel++)
        if (strcmp(row->algorithm, kernel->name) == 0 &&
            strcmp(row->backend, backends[kernel->backend]->name) == 0)
            return strcmp(row->source_digest, format_digest(kernel->digest).chars) != 0;
    for (const user_operator_t *user = grid->operators; user < grid->operators + grid->operator_count; user++)
        if (strcmp(row->op, user->op.name) == 0)
            return strcmp(row->source_digest, format_digest(user->op.digest).chars) != 0;
    return false;
}

void resume_open(resume_t *resume, table_t *table, const sweep_t *sweep)
{
    *resume = (resume_t){table, table->count, .changes = allocate_zeroed(table->count, sizeof(unsigned)),
                         .seed = sweep->settings.seed};
    text_t key = {0};
    for (size_t i = 0; i < table->count; i++) {
        text_clear(&key);
        append_key(&key, &table->rows[i], BY_CASE);
        text_map_add(&resume->places, key.chars)->value = i;
        resume->changes[i] = (unsigned)has_other_source(&table->rows[i], sweep->grid) << KEPT_OTHER_SOURCE;
    }
    text_free(&key);
}

void resume_close(resume_t *resume)
{
    text_map_free(&resume->places);
    free(resume->changes);
}

static size_t find_earlier(const resume_t *resume, const row_t *row)
{
    if (resume->earlier_count == 0)
        return NOT_FOUND;
    table_t cleaned = {0}; // so that the text is as it would be in a file
    text_t key = {0};
    append_key(&key, table_add(&cleaned, row), BY_CASE);
    const text_entry_t *found = text_map_find(&resume->places, key.chars);
    text_free(&key);
    table_free(&cleaned);
    return found ? found->value : NOT_FOUND;
}

static unsigned find_changes(const row_t *earlier, const row_t *planned, uint64_t seed)
{
    if (*planned->source_digest && strcmp(earlier->source_digest, planned->source_digest) != 0)
        return 1U << AGAIN_EDITED;
    if (strcmp(earlier->input_digest, planned->input_digest) != 0)
        return 1U << AGAIN_OTHER_INPUT;
    if (strcmp(earlier->status, "failed") == 0 && was_killed_from_outside(earlier->reason))
        return 1U << AGAIN_KILLED;
    bool other_seed = earlier->seed != NO_COUNT && earlier->seed != seed;
    bool other_tuning =
        strcmp(earlier->algorithm, "tuned") == 0 && strcmp(earlier->params, planned->params) != 0;
    return (unsigned)other_seed << KEPT_OTHER_SEED | (unsigned)other_tuning << KEPT_OTHER_TUNING;
}

bool resume_needs(resume_t *resume, const row_t *planned)
{
    size_t place = find_earlier(resume, planned);
    if (place == NOT_FOUND)
        return true;
    resume->changes[place] = find_changes(&resume->table->rows[place], planned, resume->seed);
    return resume->changes[place] & RUNS_AGAIN;
}

static void describe_change(change_t change, const row_t *first, uint64_t seed, text_t *text)
{
    const char *name = *first->op && !find_op(first->op) ? first->op : first->algorithm;
    if (change == AGAIN_EDITED)
        text_printf(text, "run again, since the source of %s has changed", name);
    else if (change == AGAIN_OTHER_INPUT)
        text_printf(text, "run again, since a file of --input, --gates, --segments or --keys has changed");
    else if (change == AGAIN_KILLED)
        text_printf(text, "run again, since the worker was killed from outside");
    else if (change == KEPT_OTHER_SEED)
        text_printf(text, "kept from seed %" PRIu64 ", though --seed is now %" PRIu64, first->seed, seed);
    else if (change == KEPT_OTHER_TUNING)
        text_printf(text, "kept from another tuning, though tuned would now choose differently");
    else
        text_printf(text, "kept from an earlier source of %s, since these options do not make those cases",
                    name);
    if (!(1U << change & RUNS_AGAIN))
        text_add(text, "; --force starts afresh");
}

void resume_tell(const resume_t *resume, void (*note)(const char *message))
{
    for (change_t change = 0; change < CHANGE_COUNT; change++) {
        bool names_kernel = change == AGAIN_EDITED || change == KEPT_OTHER_SOURCE;
        grouping_t alike = {.by = names_kernel ? BY_ALGORITHM : 0};
        for (size_t i = 0; i < resume->earlier_count; i++)
            if (resume->changes[i] & 1U << change)
                grouping_add(&alike, &resume->table->rows[i]);
        for (size_t i = 0; i < alike.count; i++) {
            const group_t *group = &alike.groups[i];
            text_t text = {0};
            text_printf(&text, "--resume: %zu %s ", group->count,
                        group->count == 1 ? "case is" : "cases are");
            describe_change(change, group->rows[0], resume->seed, &text);
            note(text.chars);
            text_free(&text);
        }
        grouping_free(&alike);
    }
}

size_t resume_put(resume_t *resume, const row_t *row)
{
    table_t *table = resume->table;
    size_t place = find_earlier(resume, row);
    table_add(table, row);
    if (place == NOT_FOUND)
        return table->count - 1;
    table->rows[place] = table->rows[--table->count];
    return place;
}
