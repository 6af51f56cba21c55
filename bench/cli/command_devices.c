#include "cli.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>

static short_text_t describe_shuffles(const device_facts_t *device)
{
    static const char *const names[] = {"none", "ptx", "khr", "intel", "amd"};
    short_text_t text;
    copy_text(text.chars, sizeof text.chars, names[device->shuffles]);
    for (unsigned width = 1; width <= 128 && device->shuffles != SHUFFLES_NONE; width *= 2)
        if (device->sub_group_sizes & width)
            append_text(text.chars, sizeof text.chars, " %u", width);
    return text;
}

static void add_fact(text_table_t *text_table, format_t format, const char *name, const char *value,
                     bool names_only)
{
    if (format == FORMAT_TABLE || names_only)
        table_cell(text_table, "%s", name);
    if (!names_only)
        table_cell(text_table, "%s", value);
}

static const char *number(uint64_t value, bool as_bytes)
{
    return as_bytes ? intern("%s", format_bytes((double)value).chars) : intern("%" PRIu64, value);
}

// A table has a line for each fact; CSV has a column.
static void add_facts(text_table_t *text_table, format_t format, const device_facts_t *device,
                      bool names_only)
{
    bool units = format == FORMAT_TABLE;
#define FACT(name, value) add_fact(text_table, format, name, value, names_only)
    if (format == FORMAT_CSV) {
        FACT("backend", backends[device->backend]->name);
        FACT("index", number(device->index, false));
        FACT("device", device->name);
    }
    FACT("device_id", device->id);
    FACT("kind", device->is_gpu ? "gpu" : "cpu");
    FACT("compute_units", number(device->compute_units, false));
    FACT("memory_bytes", number(device->memory_bytes, units));
    FACT("max_buffer_bytes", number(device->max_buffer_bytes, units));
    FACT("cache_bytes", device->cache_bytes ? number(device->cache_bytes, units) : "");
    FACT("local_memory_bytes", number(device->local_bytes, units));
    FACT("max_wg", number(device->max_wg, false));
    FACT("shuffles", describe_shuffles(device).chars);
    FACT("f64", device->has_f64 ? "true" : "false");
    FACT("atomics_64", device->has_atomics_64 ? "true" : "false");
    FACT("driver", device->driver);
    FACT("compiler", device->compiler);
}

static void write_devices(const device_list_t *list, format_t format, text_t *out)
{
    if (format == FORMAT_CSV) {
        text_table_t text_table = {.alignment = "llllllllllllllll"};
        add_facts(&text_table, format, &list->devices[0], true);
        for (size_t i = 0; i < list->count; i++)
            add_facts(&text_table, format, &list->devices[i], false);
        table_as_csv(&text_table, out);
        return;
    }
    for (const device_facts_t *device = list->devices; device < list->devices + list->count; device++) {
        text_table_t text_table = {.alignment = "ll"};
        add_note(out, "%s:%u  %s", backends[device->backend]->name, device->index, device->name);
        add_facts(&text_table, format, device, false);
        table_as_text(&text_table, out);
        text_printf(out, "\n");
    }
}

static status_t show(const options_t *options, device_list_t *list, fault_t *fault)
{
    TRY(find_devices(options, list, fault));
    text_t out = {0};
    write_devices(list, options->format, &out);
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++) {
        if (!list->absence[backend].message[0])
            continue;
        fault_describe(fault, "no %s device: %s", backend == BACKEND_CUDA ? "CUDA" : "OpenCL",
                       list->absence[backend].message);
        if (options->format == FORMAT_CSV)
            tell(fault->message);
        else
            text_printf(&out, "%s\n", fault->message);
    }
    return print_text(&out, fault);
}

status_t command_devices(options_t *options, fault_t *fault)
{
    device_list_t *list = allocate_zeroed(1, sizeof *list);
    status_t status = show(options, list, fault);
    free(list);
    return status;
}
