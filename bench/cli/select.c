// What --device selects.
#include "cli.h"

#include "base/base.h"
#include <strings.h>

static bool matches(const device_facts_t *device, const char *word)
{
    char label[32];
    const char *backend = backends[device->backend]->name;
    snprintf(label, sizeof label, "%s:%u", backend, device->index);
    return strcasecmp(word, "all") == 0 || strcasecmp(word, backend) == 0 || strcasecmp(word, label) == 0 ||
           strcasecmp(word, device->id) == 0 || strcasestr(device->name, word);
}

static status_t explain_no_match(const device_list_t *list, const char *word, fault_t *fault)
{
    if (word)
        fault_describe(fault, "--device: nothing matches '%.100s'", word);
    else
        fault_describe(fault, "no usable device");
    for (const device_facts_t *device = list->devices; device < list->devices + list->count; device++)
        append_text(fault->message, sizeof fault->message, "%s %s:%u (%s)",
                    device == list->devices ? "; the devices are" : ",", backends[device->backend]->name,
                    device->index, device->name);
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++)
        if (list->absence[backend].message[0])
            append_text(fault->message, sizeof fault->message, "; %s: %s", backends[backend]->name,
                        list->absence[backend].message);
    return STATUS_UNAVAILABLE;
}

// Selects the back end's first device, unless it has one selected.
static void select_some(const device_list_t *list, backend_id_t backend, bool *selected)
{
    size_t first = list->count;
    for (size_t i = list->count; i-- > 0;) {
        if (list->devices[i].backend == backend && selected[i])
            return;
        first = list->devices[i].backend == backend ? i : first;
    }
    if (first < list->count)
        selected[first] = true;
}

static status_t mark_selected(const options_t *options, const device_list_t *list, bool *selected,
                              fault_t *fault)
{
    bool any = false;
    for (size_t word = 0; word < options->devices.count; word++) {
        any = false;
        for (size_t i = 0; i < list->count; i++)
            if (matches(&list->devices[i], options->devices.words[word]))
                selected[i] = any = true;
        if (!any)
            return explain_no_match(list, options->devices.words[word], fault);
    }
    if (any)
        return STATUS_OK;
    if (list->count == 0)
        return explain_no_match(list, NULL, fault);
    for (size_t i = 0; i < list->count; i++)
        if (list->devices[i].is_gpu || options->command == DEVICES)
            selected[i] = any = true;
    // A survey takes minutes, so there each card runs through only its first back end.
    for (size_t i = 0; i < list->count && options->preset >= PRESET_SURVEY; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            selected[i] &=
                !(selected[earlier] && list->devices[earlier].backend != list->devices[i].backend &&
                  strcmp(list->devices[earlier].id, list->devices[i].id) == 0);
    selected[0] |= !any;
    for (size_t kernel = 0; kernel < options->grid.kernel_count; kernel++)
        select_some(list, options->grid.kernels[kernel].backend, selected);
    return STATUS_OK;
}

// The order stays that of the list, with CUDA first, so that a card's OpenCL rows can be set beside CUB.
status_t select_devices(const options_t *options, device_list_t *list, fault_t *fault)
{
    bool selected[MAX_DEVICES] = {false};
    TRY(mark_selected(options, list, selected, fault));
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        device_facts_t device = list->devices[i];
        device.max_wg = min_u64(device.max_wg, options->max_wg);
        device.local_bytes = min_u64(device.local_bytes, options->local_bytes);
        device.dynamic_local_bytes = min_u64(device.dynamic_local_bytes, options->local_bytes);
        restrict_device(&device, options->without);
        if (selected[i])
            list->devices[kept++] = device;
    }
    list->count = kept;
    return STATUS_OK;
}

static void note_unused_tuning(const options_t *options, const device_list_t *list)
{
    const grid_t *grid = &options->grid;
    bool has_file = options->tuning_path && strcmp(options->tuning_path, "none") != 0;
    for (size_t i = 0; i < grid->tuning.count; i++)
        has_file |= !grid->tuning.entries[i].shipped;
    if (!has_file || !axis_has(&grid->axes[AXIS_ALGORITHM], (uint64_t)(find_algorithm("tuned") - algorithms)))
        return;
    text_t note = {0};
    if (options->tuning_path)
        text_add(&note, options->tuning_path);
    else
        find_own_tuning_file(&note);
    bool covers = false;
    for (const device_facts_t *device = list->devices; device < list->devices + list->count; device++) {
        covers |= tuning_covers(&grid->tuning, device);
        text_printf(&note, "%s %s (%s)%s%s", device == list->devices ? " has no line for" : " or",
                    device->name, backends[device->backend]->name, device->without ? " without " : "",
                    format_without(device->without).chars);
    }
    text_add(&note, ", so this tuning file is not used");
    if (!covers)
        tell(note.chars);
    text_free(&note);
}

status_t find_devices(const options_t *options, device_list_t *list, fault_t *fault)
{
    if (options->settings.bare)
        list_devices(list);
    else
        TRY(discover_devices(list, fault));
    // Source text and PTX need no card.
    bool wants_cuda = options->wants_ptx && options->devices.count == 0 && options->grid.kernel_count == 0;
    wants_cuda |= options->grid.kernel_count > 0 && options->grid.kernels[0].backend == BACKEND_CUDA;
    if (options->command == SOURCE && wants_cuda && list->absence[BACKEND_CUDA].message[0]) {
        *list = (device_list_t){.devices = {typical_cuda_card}, .count = 1};
    }
    TRY(select_devices(options, list, fault));
    note_unused_tuning(options, list);
    return check_kernels_can_run(&options->grid, list, fault);
}
