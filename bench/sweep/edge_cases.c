// Picks the cases in which a user's kernel is most likely to go wrong.
//
// Each variant (type, operator and shape) costs a build, so only enough are taken to cover each type with
// each operator, and each shape once. Sizes are cheap, and lie on both sides of every boundary.
#include "draw.h"

#include "base/base.h"
#include "diagnose/diagnose.h"
#include <stdlib.h>

enum { TYPES, OPS, WGS, ITEMS, VARIANT_AXES };
enum { THOROUGH_VARIANTS = 2 };

typedef struct {
    const grid_t *grid;
    const user_kernel_t *kernel;
    const device_facts_t *device;
    const input_t *input;
    axis_t axes[VARIANT_AXES];
    bool chosen[VARIANT_AXES];
    text_map_t covered;
    size_t variants;
    batch_list_t built; // a batch for each variant and direction
} picker_t;

static void fill_axis(picker_t *picker, unsigned which, axis_id_t option, const listed_t *header,
                      const listed_t *usual)
{
    const axis_t *chosen = &picker->grid->axes[option];
    const listed_t *list = header->count ? header : usual;
    // Before a sweep, only what that will time is of interest.
    for (size_t i = 0; picker->grid->briefly_checked && i < chosen->count; i++)
        if (listed_allows(header, (uint32_t)chosen->values[i]) &&
            (which != WGS ||
             chosen->values[i] <= shape_to_number((shape_t){(uint32_t)picker->device->max_wg, 1})))
            axis_add(&picker->axes[which], chosen->values[i]);
    if (picker->axes[which].count > 0)
        return;
    picker->chosen[which] = picker->grid->chosen[option];
    for (size_t i = 0; picker->chosen[which] && i < chosen->count; i++)
        axis_add(&picker->axes[which], chosen->values[i]);
    // The common types lead, so that they are the ones that meet every shape.
    for (unsigned i = 0; !picker->chosen[which] && which == TYPES && i < usual->count; i++)
        if (listed_allows(header, usual->values[i]))
            axis_add(&picker->axes[which], usual->values[i]);
    for (unsigned i = 0; !picker->chosen[which] && i < list->count; i++)
        if (which != WGS || header->count || list->values[i] <= picker->device->max_wg)
            axis_add(&picker->axes[which],
                     which == WGS ? shape_to_number((shape_t){list->values[i], 1}) : list->values[i]);
}

static void fill_axes(picker_t *picker)
{
    static const listed_t usual_types = {{TYPE_U32, TYPE_F32, TYPE_U64, TYPE_I32}, 4};
    static const listed_t usual_wgs = {{64, 48, 256, 7, 100, 2, 33, 512}, 8}, usual_items = {{4, 1, 3, 2}, 4};
    const kernel_header_t *header = &picker->kernel->header;
    fill_axis(picker, TYPES, AXIS_TYPE, &header->types, &usual_types);
    fill_axis(picker, OPS, AXIS_OP, &header->ops, &header->ops);
    fill_axis(picker, WGS, AXIS_WG, &header->wg, &usual_wgs);
    if (picker->axes[WGS].count == 0)
        axis_add(&picker->axes[WGS], shape_to_number((shape_t){1, 1}));
    fill_axis(picker, ITEMS, AXIS_ITEMS, &header->items, &usual_items);
    if (!(picker->kernel->algorithm.traits & TAKES_SHAPE)) {
        picker->axes[WGS].values[0] = shape_to_number((shape_t){256, 1});
        picker->axes[ITEMS].values[0] = 4;
        picker->axes[WGS].count = picker->axes[ITEMS].count = 1;
    }
}

// What a variant would be the first to show. A sanitizer is worth its time on the first four.
enum { NEW_WG, NEW_ITEMS, NEW_TYPE, NEW_OP, NEW_PAIR, NEW_KIND_OF_SHAPE, NEW_CHOICE, NEEDS };

// Returns a bit for each need that the variant meets and no earlier one has; `takes` records them.
static unsigned find_news(picker_t *picker, const uint64_t variant[VARIANT_AXES], bool takes)
{
    uint64_t op = variant[OPS], wg = (uint32_t)variant[WGS], lead = picker->axes[OPS].values[0];
    uint64_t keys[NEEDS][VARIANT_AXES] = {
        [NEW_WG] = {variant[WGS]},
        [NEW_ITEMS] = {variant[ITEMS]},
        [NEW_OP] = {op},
        [NEW_TYPE] = {variant[TYPES]},
        [NEW_PAIR] = {variant[TYPES], op},
        [NEW_KIND_OF_SHAPE] = {ops[op]->commutative, (wg & (wg - 1)) == 0, variant[ITEMS] == 1},
    };
    for (size_t axis = 0; axis < VARIANT_AXES; axis++)
        keys[NEW_CHOICE][axis] = picker->chosen[axis] || picker->grid->has_all_edge_cases ? variant[axis] : 0;
    unsigned news = 0;
    for (unsigned need = op == lead ? NEW_WG : NEW_OP; need < NEEDS; need++) {
        char key[128] = "";
        for (size_t axis = 0; axis < VARIANT_AXES; axis++)
            append_text(key, sizeof key, "%u:%llx ", need, (unsigned long long)keys[need][axis]);
        news |= (unsigned)!text_map_find(&picker->covered, key) << need;
        if (takes)
            text_map_add(&picker->covered, key);
    }
    return news;
}

static int compare_sizes(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

// The sizes that the header allows at the boundary, and on each side of it.
static void add_boundary(sizes_t allowed, uint64_t boundary, axis_t *sizes)
{
    axis_add(sizes, size_at_most(allowed, boundary - 1));
    axis_add(sizes, size_at_most(allowed, boundary));
    axis_add(sizes, size_at_least(allowed, boundary + 1));
}

// The first variants go far enough for the second pass of a large tile. The rest stay small, to be quick.
static void list_sizes(const picker_t *picker, const case_t *c, axis_t *sizes)
{
    uint64_t scale = picker->device->is_gpu ? 16 : 1, tile = (uint64_t)c->wg.x * c->items;
    uint64_t limit =
        scale * (picker->variants < THOROUGH_VARIANTS && !picker->grid->briefly_checked ? MIB : 64 * KIB);
    sizes_t allowed = sizes_for(c);
    uint64_t boundaries[] = {1, 2, c->wg.x, tile, 2 * tile, max_u64(1, allowed.least), 2 * allowed.multiple};
    for (size_t i = 0; i < COUNT_OF(boundaries); i++)
        add_boundary(allowed, boundaries[i], sizes);
    axis_add(sizes, size_at_least(allowed, 5 * tile + tile / 3));
    axis_add(sizes, size_at_least(allowed, limit + 3));
    uint64_t pass = tile;
    for (unsigned passes = 2; passes <= 4 && tile > 1 && pass <= limit / tile; passes++)
        add_boundary(allowed, pass *= tile, sizes);
    // A program has tiles of its own, which are most often powers of two.
    for (uint64_t power = 32;
         picker->kernel->program && picker->variants < THOROUGH_VARIANTS && power < limit;
         power *= power < 8 * KIB ? 2 : 4)
        add_boundary(allowed, power, sizes);
    qsort(sizes->values, sizes->count, sizeof *sizes->values, compare_sizes);
}

// `spec` is NULL for a flat array.
static void add_sizes(const picker_t *picker, batch_t batch, const layout_spec_t *spec, bool sanitized,
                      batch_list_t *list)
{
    const axis_t *axes = picker->grid->axes;
    case_t c = {&picker->kernel->algorithm, batch.problem, .wg = batch.wg, .items = batch.items};
    uint64_t most = max_sanitized_size(picker->device->backend), own = 0;
    // Or else the largest of the user's own sizes that a sanitizer can take.
    uint64_t for_sanitizer = size_for_sanitizer(&c, picker->device->backend);
    axis_t sizes = {0};
    if (!picker->input->generator) {
        axis_add(&sizes, picker->input->files[batch.problem.in->id].n);
    } else if (spec_sets_size(spec, &own)) {
        axis_add(&sizes, own);
    } else if (picker->grid->chosen[AXIS_SIZE]) {
        for (size_t i = 0; i < axes[AXIS_SIZE].count; i++)
            axis_add(&sizes, axes[AXIS_SIZE].values[i]);
    } else {
        axis_add(&sizes, for_sanitizer);
        list_sizes(picker, &c, &sizes);
    }
    if (!axis_has(&sizes, for_sanitizer)) {
        for (size_t i = 0, found = 0; i < sizes.count; i++) {
            uint64_t n = sizes.values[i];
            if (size_at_most(sizes_for(&c), n) == n &&
                (found++ == 0 || (n <= most && (n > for_sanitizer || for_sanitizer > most))))
                for_sanitizer = n;
        }
    }
    for (size_t i = 0; i < axes[AXIS_OFFSET].count * sizes.count; i++) {
        batch.offset = axes[AXIS_OFFSET].values[i / sizes.count];
        uint64_t size = sizes.values[i % sizes.count], n = batch.problem.n = whole_lines(spec, size);
        if (!spec_fits(spec, n) || (n != size && size_at_most(sizes_for(&c), n) != n))
            continue;
        batch.problem.layout = layout_on(picker->grid, picker->device, spec, batch.problem.n);
        batch.is_for_sanitizer = sanitized && size == for_sanitizer;
        if (batch.problem.n > 0 || !picker->grid->briefly_checked) // no sweep gives it an empty array unasked
            add_batch(list, &batch);
    }
    free(sizes.values);
}

// Rows, columns and a middle axis, none of which fills a tile evenly.
static void add_usual_shapes(const picker_t *picker, batch_t batch, bool sanitized, batch_list_t *list)
{
    static const struct {
        dimensions_t shape;
        unsigned axis;
    } usual[] = {{{{3, 37, 5}, 3}, 1},
                 {{{1001, 3}, 2}, 1},
                 {{{3, 20001}, 2}, 1},
                 {{{1025, 3}, 2}, 0},
                 {{{67, 1}, 2}, 1}};
    if (picker->kernel->header.shape != SAID_YES || !picker->input->generator ||
        picker->grid->chosen[AXIS_SIZE])
        return;
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        bool has_gaps = picker->kernel->header.pitch == SAID_YES && i < 2 && !batch.in_place;
        add_sizes(picker, batch,
                  keep_in_form(keep_shape(usual[i].shape, usual[i].axis),
                               (layout_form_t){.pitch = has_gaps ? 7 : 0}),
                  sanitized && i == 0, list);
    }
}

static void add_layouts(picker_t *picker, batch_t batch, bool sanitized, batch_list_t *list)
{
    const grid_t *grid = picker->grid;
    const kernel_header_t *header = &picker->kernel->header;
    static const char *const usual_segments[] = {"1..256", "half-empty", "power-law"};
    add_batch(&picker->built, &batch);
    if (grid->layout_count == 0 && header->segments == SAID_YES) {
        for (size_t i = 0; i < COUNT_OF(usual_segments); i++) {
            layout_form_t form = usual_form(header);
            form.is_narrow = header->index_types.values[i % header->index_types.count] == NARROW_INDEX;
            form.inner = header->inner == SAID_YES && i == 1 ? 3 : 0;
            add_sizes(picker, batch, keep_in_form(keep_rule(usual_segments[i]), form),
                      sanitized && (i == 0 || (picker->variants == 0 && !grid->briefly_checked)), list);
        }
    } else if (grid->layout_count == 0) {
        add_sizes(picker, batch, NULL, sanitized, list);
        add_usual_shapes(picker, batch, sanitized, list);
    }
    for (const grid_layout_t *layout = grid->layouts; layout < grid->layouts + grid->layout_count; layout++)
        if (!layout->only_for || layout->only_for == picker->input)
            add_sizes(picker, batch, &layout->spec,
                      sanitized && (layout == grid->layouts || picker->variants == 0), list);
}

static void add_variant(picker_t *picker, const uint64_t variant[VARIANT_AXES], bool sanitized,
                        batch_list_t *list)
{
    const grid_t *grid = picker->grid;
    const kernel_header_t *header = &picker->kernel->header;
    const axis_t *outputs = &grid->axes[AXIS_OUT_TYPE];
    bool chose_outputs = grid->chosen[AXIS_OUT_TYPE];
    batch_t batch = {picker->input,
                     flat_problem(header->primitive, &types[variant[TYPES]], ops[variant[OPS]], 0),
                     .edge_kernel = picker->kernel,
                     .wg = {(uint32_t)variant[WGS], (uint32_t)(variant[WGS] >> 32)},
                     .items = (unsigned)variant[ITEMS],
                     .in_place = grid->in_place,
                     .out_offset = grid->out_offset};
    for (size_t i = 0; i < (chose_outputs ? outputs->count : 1); i++) {
        batch.problem.out =
            chose_outputs ? &types[outputs->values[i]] : header_output(header, &batch.problem);
        batch.problem.reverse = grid->reverse;
        add_layouts(picker, batch, sanitized, list);
        batch.problem.reverse = true;
        if (header->reverse == SAID_YES && !grid->reverse && picker->variants < THOROUGH_VARIANTS)
            add_layouts(picker, batch, sanitized && picker->variants == 0, list);
    }
    picker->variants++;
}

// Sets the variant of this number, and returns whether it is worth having. Shapes turn fastest.
static bool get_variant(const picker_t *picker, uint64_t number, uint64_t variant[VARIANT_AXES])
{
    for (size_t axis = VARIANT_AXES; axis-- > 0;)
        variant[axis] = take_digit(&picker->axes[axis], &number);
    const type_t *type = &types[variant[TYPES]];
    return (op_takes(ops[variant[OPS]], type) || (picker->chosen[TYPES] && picker->chosen[OPS])) &&
           (picker->input->generator || picker->input->files[type->id].values);
}

// Takes the variants that show the most first. Each search starts where the last one ended, which spreads
// the shapes over the types and operators.
static void add_variants(picker_t *picker, batch_list_t *list)
{
    uint64_t count = 1, shapes = picker->axes[WGS].count * picker->axes[ITEMS].count;
    for (size_t axis = 0; axis < VARIANT_AXES; axis++)
        count *= picker->axes[axis].count;
    for (int wanted = NEEDS; wanted > 0; wanted--) {
        for (uint64_t pair = 0; pair < count; pair += shapes) {
            uint64_t turn = picker->variants * (picker->axes[ITEMS].count + 1);
            for (uint64_t shape = 0; shape < shapes; shape++) {
                uint64_t variant[VARIANT_AXES];
                if (picker->grid->briefly_checked && picker->variants == THOROUGH_VARIANTS)
                    return;
                if (!get_variant(picker, pair + (shape + turn) % shapes, variant) ||
                    __builtin_popcount(find_news(picker, variant, false)) < wanted)
                    continue;
                unsigned news = find_news(picker, variant, true);
                // compute-sanitizer starts four times for each case, at seconds each.
                bool affordable = picker->device->backend != BACKEND_CUDA ||
                                  picker->variants < (picker->grid->briefly_checked ? 1 : 2);
                add_variant(picker, variant, affordable && news % (1U << NEW_PAIR) != 0, list);
            }
        }
    }
}

void add_edge_cases(const grid_t *grid, const user_kernel_t *kernel, const device_facts_t *device,
                    batch_list_t *list)
{
    if (kernel->backend != device->backend)
        return;
    for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++) {
        picker_t picker = {grid, kernel, device, .input = input};
        fill_axes(&picker);
        size_t first = list->count, sanitized = 0;
        add_variants(&picker, list);
        // Each of compute-sanitizer's starts would import the framework again.
        for (size_t i = first;
             i < list->count && (kernel->algorithm.traits & IS_PYTHON) && device->backend == BACKEND_CUDA;
             i++)
            list->batches[i].is_for_sanitizer = list->batches[i].is_for_sanitizer && sanitized++ == 0;
        add_drawn_edge_cases(grid, device, &picker.built, list);
        free(picker.built.batches);
        text_map_free(&picker.covered);
        for (size_t axis = 0; axis < VARIANT_AXES; axis++)
            free(picker.axes[axis].values);
    }
}
