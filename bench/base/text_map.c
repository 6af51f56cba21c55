#include "scanbench/base.h"
#include "scanbench/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const text_entry_t *)a)->key, ((const text_entry_t *)b)->key);
}

static text_entry_t *find(const text_map_t *map, const char *key)
{
    text_entry_t wanted = {.key = key};
    text_entry_t **node = tfind(&wanted, &map->root, compare_keys);
    return node ? *node : NULL;
}

const text_entry_t *text_map_find(const text_map_t *map, const char *key)
{
    return find(map, key);
}

text_entry_t *text_map_add(text_map_t *map, const char *key)
{
    text_entry_t *entry = find(map, key);
    if (entry)
        return entry;
    size_t size = strlen(key) + 1;
    entry = allocate_zeroed(1, sizeof *entry + size);
    entry->key = memcpy(entry + 1, key, size);
    if (!tsearch(entry, &map->root, compare_keys))
        abort();
    return entry;
}

void text_map_free(text_map_t *map)
{
    tdestroy(map->root, free);
    map->root = NULL;
}
