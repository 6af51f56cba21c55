// Draws the form in which a layout is held. A user's code often gets each that its header lists. The built-in
// algorithms get the plain one most of the time.
#include "draw.h"

#include "base/base.h"

typedef enum { FOR_PITCH, FOR_GAP, FOR_KEYS, FOR_WIDTH, FOR_VECTORS, FOR_INNER, FOR_SLICE } purpose_t;

// These bits are apart from the other throws, so a form never changes which problems come next.
static uint64_t bits_for(const dice_t *dice, purpose_t purpose)
{
    return random_at(random_at(~dice->grid->draw.seed, dice->tries), purpose);
}

static bool one_in(const dice_t *dice, purpose_t purpose, uint64_t count)
{
    return random_below(bits_for(dice, purpose), count) == 0;
}

// Rows are padded to a round length, or are cut from a wider matrix.
static uint64_t draw_pitch(const dice_t *dice, room_t room, uint64_t row)
{
    bool is_wanted = room.header ? room.header->pitch == SAID_YES && one_in(dice, FOR_PITCH, 2)
                                 : one_in(dice, FOR_PITCH, 16);
    if (!is_wanted || dice->grid->in_place || row == 0)
        return 0;
    uint64_t bits = bits_for(dice, FOR_GAP);
    return bits % 2 ? round_up(row + 1, 8) : row + 1 + random_below(bits, row);
}

static bool draw_is_narrow(const dice_t *dice, room_t room)
{
    const axis_t *chosen = &dice->grid->index_types;
    uint64_t bits = bits_for(dice, FOR_WIDTH);
    if (chosen->count > 0)
        return chosen->values[random_below(bits, chosen->count)] == NARROW_INDEX;
    const listed_t *listed =
        room.header ? &room.header->index_types : &(listed_t){{NARROW_INDEX, WIDE_INDEX}, 2};
    return listed->values[random_below(bits, listed->count)] == NARROW_INDEX;
}

// A rule's array keeps about its size. Runs set their lines, so there the array grows, and must stay small.
static uint64_t draw_inner(const dice_t *dice, room_t room, problem_t *problem)
{
    enum { MOST_COLUMNS = 2048, MOST_ELEMENTS = 1 << 19 };
    bool is_wanted = room.header ? room.header->inner == SAID_YES && one_in(dice, FOR_VECTORS, 2)
                                 : one_in(dice, FOR_VECTORS, 6);
    bool has_runs = problem->layout.spec->run_count > 0;
    uint64_t most = min_u64(MOST_COLUMNS, has_runs ? MOST_ELEMENTS / max_u64(1, problem->n) : problem->n / 4);
    if (!is_wanted || most < 2)
        return 0;
    uint64_t inner = log_uniform(bits_for(dice, FOR_INNER), (bounds_t){2, most});
    uint64_t n = has_runs ? problem->n * inner : problem->n - problem->n % inner;
    if (!has_room(room, n))
        return 0;
    problem->n = n;
    return inner;
}

void draw_form(const dice_t *dice, room_t room, problem_t *problem)
{
    const layout_spec_t *spec = problem->layout.spec;
    layout_form_t form = {0};
    if (spec->shape.count) {
        form.pitch = draw_pitch(dice, room, spec->shape.lengths[spec->shape.count - 1]);
    } else {
        form.has_keys = room.keys && (room.header || one_in(dice, FOR_KEYS, 5));
        form.is_narrow = draw_is_narrow(dice, room);
        form.inner = draw_inner(dice, room, problem);
        if (!room.header && dice->grid->draw.seeks_faults && !form.has_keys && spec->run_count == 0 &&
            one_in(dice, FOR_SLICE, 4))
            spec = keep_rule("sliced");
    }
    problem->layout.spec = keep_in_form(spec, form);
}
