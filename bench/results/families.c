#include "families.h"

#include "base/base.h"
#include <stdlib.h>

row_t without_layout(const row_t *row)
{
    row_t flat = *row;
    flat.shape = flat.segments = "";
    flat.axis = NO_COUNT;
    return flat;
}

families_t gather_families(const series_set_t *set)
{
    const grouping_t *series = &set->series;
    row_t *flat = allocate_zeroed(series->count + 1, sizeof *flat);
    families_t families = {allocate_zeroed(series->count + 1, sizeof(group_t)), 0};
    grouping_t numbers = {.by = BY_SERIES};
    for (size_t i = 0; i < series->count; i++) {
        const row_t *first = series->groups[i].rows[0];
        flat[i] = without_layout(first);
        if (*first->shape || *first->segments)
            group_add(&families.groups[grouping_add(&numbers, &flat[i])], first);
    }
    for (size_t i = 0; i < numbers.count; i++) {
        if (families.groups[i].count > 1)
            families.groups[families.count++] = families.groups[i];
        else
            free(families.groups[i].rows);
    }
    grouping_free(&numbers);
    free(flat);
    return families;
}

void families_free(families_t *families)
{
    for (size_t i = 0; i < families->count; i++)
        free(families->groups[i].rows);
    free(families->groups);
}

bool is_in_family(const families_t *families, const row_t *first_of_series)
{
    for (const group_t *family = families->groups; family < families->groups + families->count; family++)
        for (size_t i = 0; i < family->count; i++)
            if (family->rows[i] == first_of_series)
                return true;
    return false;
}
