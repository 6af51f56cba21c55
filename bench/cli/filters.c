// The filters of the commands that read result files.
#include "reading.h"

#include "base/base.h"
#include "results/columns.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const filter_names[FILTER_COUNT] = {[FILTER_DEVICE] = "device",
                                                       [FILTER_PRIMITIVE] = "primitive",
                                                       [FILTER_ALGORITHM] = "algorithm",
                                                       [FILTER_TYPE] = "type",
                                                       [FILTER_OP] = "op",
                                                       [FILTER_SIZE] = "size"};

static bool word_matches(filter_id_t filter, const char *word, const row_t *row)
{
    if (strcasecmp(word, "all") == 0)
        return true;
    switch (filter) {
    case FILTER_DEVICE:
        if (strcasecmp(word, "cuda") == 0 || strcasecmp(word, "opencl") == 0)
            return strcasecmp(word, row->backend) == 0;
        return strcasestr(row->device, word) || strcasecmp(word, row->device_id) == 0 ||
               (strlen(word) >= strlen("GPU-01234567") &&
                strncasecmp(word, row->device_id, strlen(word)) == 0);
    case FILTER_PRIMITIVE:
        return strcasecmp(word, row->primitive) == 0 ||
               (strcasecmp(word, "scan") == 0 && strncmp(row->primitive, "scan-", 5) == 0);
    case FILTER_ALGORITHM:
        return strcasecmp(word, row->algorithm) == 0;
    case FILTER_TYPE:
        return strcasecmp(word, row->type) == 0;
    default:
        return strcasecmp(word, row->op) == 0;
    }
}

static bool passes(const options_t *options, filter_id_t filter, const row_t *row)
{
    const words_t *words = &options->filters[filter];
    if (filter == FILTER_SIZE)
        return filter_keeps_size(options, row->n);
    for (size_t i = 0; i < words->count; i++)
        if (word_matches(filter, words->words[i], row))
            return true;
    return words->count == 0;
}

typedef struct {
    const options_t *options;
    size_t passed; // every filter
} sieve_t;

// Pictures need the ceilings and the launch floor of the rows that pass.
static bool keeps(const row_t *row, void *context)
{
    sieve_t *sieve = context;
    const options_t *options = sieve->options;
    bool is_needed = row_is_baseline(row) && !row_ran_on_host(row) &&
                     (options->command == PLOT || options->command == REPORT);
    bool passes_all = true;
    for (filter_id_t filter = FILTER_DEVICE; filter < FILTER_COUNT; filter++) {
        if (passes(options, filter, row))
            continue;
        if (!is_needed || filter == FILTER_DEVICE || filter == FILTER_TYPE || filter == FILTER_SIZE)
            return false;
        passes_all = false;
    }
    sieve->passed += passes_all;
    return true;
}

static const row_t *subject_at(const collection_t *collection, size_t place)
{
    size_t rows = collection->table.count;
    return place < rows ? &collection->table.rows[place] : &collection->profiles[place - rows].subject;
}

static void list_present(const collection_t *collection, filter_id_t filter, text_t *list)
{
    enum { MOST_LISTED = 20 };
    const column_t *column = find_column(filter_names[filter]);
    text_map_t seen = {0};
    text_t value = {0};
    size_t count = 0;
    for (size_t i = 0; i < collection->table.count + collection->profile_count && count <= MOST_LISTED; i++) {
        text_clear(&value);
        if (filter == FILTER_SIZE)
            text_add(&value, format_size(subject_at(collection, i)->n).chars);
        else
            append_cell(&value, subject_at(collection, i), column);
        if (value.length > 0 && text_map_add(&seen, value.chars)->value++ == 0)
            text_printf(list, "%s%.60s", list->length ? ", " : "",
                        ++count > MOST_LISTED ? "and more" : value.chars);
    }
    text_free(&value);
    text_map_free(&seen);
}

// A mistyped word would drop rows in silence, and a gate would then pass on the others.
static status_t check_words(const options_t *options, const collection_t *collection, filter_id_t filter,
                            fault_t *fault)
{
    const words_t *words = &options->filters[filter];
    size_t count = collection->table.count + collection->profile_count;
    for (size_t k = 0; k < words->count && count > 0; k++) {
        const char *word = words->words[k];
        bool found = false;
        for (size_t i = 0; i < count && !found; i++)
            found = filter == FILTER_SIZE ? passes(options, filter, subject_at(collection, i))
                                          : word_matches(filter, word, subject_at(collection, i));
        if (found)
            continue;
        text_t present = {0};
        list_present(collection, filter, &present);
        fault_describe(fault, "--%s: no row matches '%.100s'; the files have %s%s", filter_names[filter],
                       word, text_chars(&present),
                       filter == FILTER_DEVICE ? ". Give part of a name, a device_id, cuda or opencl" : "");
        text_free(&present);
        return STATUS_USAGE;
    }
    return STATUS_OK;
}

status_t apply_filters(const options_t *options, collection_t *collection, fault_t *fault)
{
    size_t words = 0;
    for (filter_id_t filter = FILTER_DEVICE; filter < FILTER_COUNT; filter++) {
        TRY(check_words(options, collection, filter, fault));
        words += options->filters[filter].count;
    }
    if (words == 0)
        return STATUS_OK;
    sieve_t sieve = {options, 0};
    collection_filter(collection, keeps, &sieve);
    return sieve.passed > 0 ? STATUS_OK
                            : FAIL(fault, STATUS_USAGE, "no row passes all of the filters together");
}
