// Picks the cases in which a user's kernel is most likely to go wrong.
//
// Each variant (type, operator and shape) costs a build, so only enough are taken to cover each type with
// each operator, and each shape once. Sizes are cheap, and lie on both sides of every boundary.
#include "batch_list.h"

#include "base/base.h"
#include <stdlib.h>

enum { TYPES, OPS, WGS, ITEMS, HUNTED_AXES };

typedef struct {
    const grid_t *grid;
    const user_kernel_t *kernel;
    const device_facts_t *device;
    const input_t *input;
    axis_t axes[HUNTED_AXES];
    bool chosen[HUNTED_AXES];
    text_map_t covered;
    size_t variants;
} hunt_t;

static void fill_axis(hunt_t *hunt, unsigned which, axis_id_t option, const listed_t *header,
                      const listed_t *usual)
{
    const axis_t *chosen = &hunt->grid->axes[option];
    const listed_t *list = header->count ? header : usual;
    hunt->chosen[which] = hunt->grid->chosen[option];
    for (size_t i = 0; hunt->chosen[which] && i < chosen->count; i++)
        axis_add(&hunt->axes[which], chosen->values[i]);
    // The common types lead, so that they are the ones that meet every shape.
    for (unsigned i = 0; !hunt->chosen[which] && which == TYPES && i < usual->count; i++)
        if (listed_allows(header, usual->values[i]))
            axis_add(&hunt->axes[which], usual->values[i]);
    for (unsigned i = 0; !hunt->chosen[which] && i < list->count; i++)
        if (which != WGS || header->count || list->values[i] <= hunt->device->max_wg)
            axis_add(&hunt->axes[which],
                     which == WGS ? shape_to_number((shape_t){list->values[i], 1}) : list->values[i]);
}

static void fill_axes(hunt_t *hunt)
{
    static const listed_t usual_types = {{TYPE_U32, TYPE_F32, TYPE_U64, TYPE_I32}, 4};
    static const listed_t usual_wgs = {{64, 48, 256, 7, 100, 2, 33, 512}, 8}, usual_items = {{4, 1, 3, 2}, 4};
    const kernel_header_t *header = &hunt->kernel->header;
    fill_axis(hunt, TYPES, AXIS_TYPE, &header->types, &usual_types);
    fill_axis(hunt, OPS, AXIS_OP, &header->ops, &header->ops);
    fill_axis(hunt, WGS, AXIS_WG, &header->wg, &usual_wgs);
    if (hunt->axes[WGS].count == 0)
        axis_add(&hunt->axes[WGS], shape_to_number((shape_t){1, 1}));
    fill_axis(hunt, ITEMS, AXIS_ITEMS, &header->items, &usual_items);
}

// What a variant would be the first to show. A sanitizer is worth its time on the first four.
enum { NEW_WG, NEW_ITEMS, NEW_TYPE, NEW_OP, NEW_PAIR, NEW_KIND_OF_SHAPE, NEW_CHOICE, NEEDS };

// Returns a bit for each need that the variant meets and no earlier one has; `takes` records them.
static unsigned find_news(hunt_t *hunt, const uint64_t variant[HUNTED_AXES], bool takes)
{
    uint64_t op = variant[OPS], wg = (uint32_t)variant[WGS], lead = hunt->axes[OPS].values[0];
    uint64_t keys[NEEDS][HUNTED_AXES] = {
        [NEW_WG] = {variant[WGS]},
        [NEW_ITEMS] = {variant[ITEMS]},
        [NEW_OP] = {op},
        [NEW_TYPE] = {variant[TYPES]},
        [NEW_PAIR] = {variant[TYPES], op},
        [NEW_KIND_OF_SHAPE] = {ops[op].commutative, (wg & (wg - 1)) == 0, variant[ITEMS] == 1},
    };
    for (size_t axis = 0; axis < HUNTED_AXES; axis++)
        keys[NEW_CHOICE][axis] = hunt->chosen[axis] || hunt->grid->hunts_all ? variant[axis] : 0;
    unsigned news = 0;
    for (unsigned need = op == lead ? NEW_WG : NEW_OP; need < NEEDS; need++) {
        char key[128] = "";
        for (size_t axis = 0; axis < HUNTED_AXES; axis++)
            append_text(key, sizeof key, "%u:%llx ", need, (unsigned long long)keys[need][axis]);
        news |= (unsigned)!text_map_find(&hunt->covered, key) << need;
        if (takes)
            text_map_add(&hunt->covered, key);
    }
    return news;
}

static int compare_sizes(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

// The first variants go far enough for the second pass of a large tile. The rest stay small, to be quick.
static void list_sizes(const hunt_t *hunt, uint64_t wg, uint64_t tile, axis_t *sizes)
{
    enum { THOROUGH_VARIANTS = 2 };
    uint64_t scale = hunt->device->is_gpu ? 16 : 1;
    uint64_t limit = scale * (hunt->variants < THOROUGH_VARIANTS ? MIB : 64 * KIB);
    uint64_t boundaries[] = {1, 2, wg, tile, 2 * tile, limit};
    for (size_t i = 0; i < COUNT_OF(boundaries); i++)
        for (uint64_t n = boundaries[i] - 1; n <= boundaries[i] + 1; n++)
            axis_add(sizes, boundaries[i] == limit ? limit + 3 : n);
    axis_add(sizes, 5 * tile + tile / 3);
    uint64_t pass = tile;
    for (unsigned passes = 2; passes <= 4 && tile > 1 && pass <= limit / tile; passes++) {
        pass *= tile;
        for (uint64_t n = pass - 1; n <= pass + 1; n++)
            axis_add(sizes, n);
    }
    qsort(sizes->values, sizes->count, sizeof *sizes->values, compare_sizes);
}

static void add_variant(hunt_t *hunt, const uint64_t variant[HUNTED_AXES], bool sanitized, batch_list_t *list)
{
    const axis_t *axes = hunt->grid->axes;
    batch_t batch = {hunt->input,
                     &types[variant[TYPES]],
                     &ops[variant[OPS]],
                     .quarry = hunt->kernel,
                     .wg = {(uint32_t)variant[WGS], (uint32_t)(variant[WGS] >> 32)},
                     .items = (unsigned)variant[ITEMS]};
    uint64_t tile = (uint64_t)batch.wg.x * batch.items, most = max_sanitized_size(hunt->device->backend);
    // Or else the largest of the user's own sizes that a sanitizer can take.
    uint64_t for_sanitizer = size_for_sanitizer(tile, hunt->device->backend);
    axis_t sizes = {0};
    if (!hunt->input->generator) {
        axis_add(&sizes, hunt->input->files[batch.type->id].n);
    } else if (hunt->grid->chosen[AXIS_SIZE]) {
        for (size_t i = 0; i < axes[AXIS_SIZE].count; i++)
            axis_add(&sizes, axes[AXIS_SIZE].values[i]);
    } else {
        axis_add(&sizes, for_sanitizer);
        list_sizes(hunt, batch.wg.x, tile, &sizes);
    }
    if (!axis_has(&sizes, for_sanitizer)) {
        for (size_t i = 0; i < sizes.count; i++)
            if (i == 0 ||
                (sizes.values[i] <= most && (sizes.values[i] > for_sanitizer || for_sanitizer > most)))
                for_sanitizer = sizes.values[i];
    }
    for (size_t i = 0; i < axes[AXIS_OFFSET].count * sizes.count; i++) {
        batch.offset = axes[AXIS_OFFSET].values[i / sizes.count];
        batch.n = sizes.values[i % sizes.count];
        batch.is_for_sanitizer = sanitized && batch.n == for_sanitizer;
        add_batch(list, &batch);
    }
    free(sizes.values);
    hunt->variants++;
}

// Sets the variant of this number, and returns whether it is worth having. Shapes turn fastest.
static bool get_variant(const hunt_t *hunt, uint64_t number, uint64_t variant[HUNTED_AXES])
{
    for (size_t axis = HUNTED_AXES; axis-- > 0;)
        variant[axis] = take_digit(&hunt->axes[axis], &number);
    const type_t *type = &types[variant[TYPES]];
    return (op_takes(&ops[variant[OPS]], type) || (hunt->chosen[TYPES] && hunt->chosen[OPS])) &&
           (hunt->input->generator || hunt->input->files[type->id].values);
}

// Takes the variants that show the most first. Each search starts where the last one ended, which spreads
// the shapes over the types and operators.
static void add_variants(hunt_t *hunt, batch_list_t *list)
{
    uint64_t count = 1, shapes = hunt->axes[WGS].count * hunt->axes[ITEMS].count;
    for (size_t axis = 0; axis < HUNTED_AXES; axis++)
        count *= hunt->axes[axis].count;
    for (int wanted = NEEDS; wanted > 0; wanted--) {
        for (uint64_t pair = 0; pair < count; pair += shapes) {
            uint64_t turn = hunt->variants * (hunt->axes[ITEMS].count + 1);
            for (uint64_t shape = 0; shape < shapes; shape++) {
                uint64_t variant[HUNTED_AXES];
                if (!get_variant(hunt, pair + (shape + turn) % shapes, variant) ||
                    __builtin_popcount(find_news(hunt, variant, false)) < wanted)
                    continue;
                unsigned news = find_news(hunt, variant, true);
                // compute-sanitizer starts four times for each case, at seconds each.
                bool affordable = hunt->device->backend != BACKEND_CUDA || hunt->variants < 2;
                add_variant(hunt, variant, affordable && news % (1U << NEW_PAIR) != 0, list);
            }
        }
    }
}

void add_hunt(const grid_t *grid, const user_kernel_t *kernel, const device_facts_t *device,
              batch_list_t *list)
{
    if (kernel->backend != device->backend)
        return;
    for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++) {
        hunt_t hunt = {grid, kernel, device, .input = input};
        fill_axes(&hunt);
        add_variants(&hunt, list);
        text_map_free(&hunt.covered);
        for (size_t axis = 0; axis < HUNTED_AXES; axis++)
            free(hunt.axes[axis].values);
    }
}
