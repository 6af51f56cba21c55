// Sizes and shapes, as the command line spells them.
#include "cli.h"

#include "base/base.h"
#include <math.h>

enum { MAX_TEXT = 100 };

static void add_range(uint64_t first, uint64_t last, uint64_t steps, axis_t *sizes)
{
    axis_add(sizes, first);
    for (uint64_t octave = max_u64(first, 1); octave < last; octave *= 2) {
        axis_add(sizes, octave);
        for (uint64_t step = 1; step < steps; step++)
            axis_add(sizes,
                     min_u64(last, (uint64_t)round((double)octave * exp2((double)step / (double)steps))));
    }
    axis_add(sizes, last);
}

status_t parse_size_range(const char *text, uint64_t *first, uint64_t *last, fault_t *fault)
{
    char copy[MAX_TEXT];
    copy_text(copy, sizeof copy, text);
    char *dots = strstr(copy, "..");
    if (dots)
        *dots = '\0';
    if (strlen(text) >= sizeof copy || !parse_size(copy, first) || !parse_size(dots ? dots + 2 : copy, last))
        return FAIL(
            fault, STATUS_USAGE,
            "'%s' is not a size; sizes are from 0 to 2^63, written as 1000, 1e6, 2^20+1 or 2^10..2^28", text);
    if (*first > *last)
        return FAIL(fault, STATUS_USAGE, "the range '%s' runs backwards; put the smaller size first", text);
    return STATUS_OK;
}

status_t parse_sizes(const char *text, uint64_t steps, axis_t *sizes, fault_t *fault)
{
    uint64_t first = 0, last = 0;
    TRY(parse_size_range(text, &first, &last, fault));
    add_range(first, last, steps, sizes);
    return STATUS_OK;
}

bool filter_keeps_size(const options_t *options, uint64_t n)
{
    const words_t *sizes = &options->filters[FILTER_SIZE];
    fault_t fault;
    for (uint64_t i = 0, first = 0, last = 0; i < sizes->count; i++)
        if (parse_size_range(sizes->words[i], &first, &last, &fault) == STATUS_OK && first <= n && n <= last)
            return true;
    return sizes->count == 0;
}

status_t parse_shape(const char *text, shape_t *shape, fault_t *fault)
{
    enum { MAX_SIDE = 1 << 20 };
    char copy[MAX_TEXT], *y_text = copy;
    copy_text(copy, sizeof copy, text);
    strsep(&y_text, "xX");
    uint64_t x = 0, y = 1;
    if (!parse_count(copy, &x) || (y_text && !parse_count(y_text, &y)) || min_u64(x, y) < 1 ||
        max_u64(x, y) > MAX_SIDE)
        return FAIL(fault, STATUS_USAGE,
                    "'%s' is not a shape; write one as 256 or 32x8, with sides from 1 to %d", text, MAX_SIDE);
    *shape = (shape_t){(unsigned)x, (unsigned)y};
    return STATUS_OK;
}
