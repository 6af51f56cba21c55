// How a work-item of a reduction totals the segments among its own elements. There are three ways: the fewer
// the tails, the cheaper the way.
//
// Each returns the work-item's pair. The first segment to end lacks what came before the work-item, so its
// total is left in `leading`, for the caller to complete and write.
#include "segmented/shared_tile.cl"
#include "segmented/walk.cl"

// The total of consecutive packs in one segment. `index` is their first element's, in the order of the scan.
FUNCTION state_t total_of_packs(LOCAL const shared_tile_t *shared, uint first, uint packs, long index)
{
    state_t total;
    FOLD_ITEMS(total, packs * PACK, true, own_item(shared, first * PACK + i), index + DIRECTION * i);
    return total;
}

// No segment ends, unless at the last element.
FUNCTION pair_t total_at_once(LOCAL const shared_tile_t *shared, flags_t flags, state_t *leading)
{
    *leading = total_of_packs(shared, 0, PACKS, flags.index);
    return make_pair(flags.tails ? identity() : *leading, flags.tails != 0);
}

// At most one segment ends. Only the pack that it splits is taken element by element.
FUNCTION pair_t total_by_packs(LOCAL const shared_tile_t *shared, flags_t flags, state_t *leading)
{
    uint end = flags.tails ? steps_to_tail(flags.tails) : ITEMS, split = end / PACK;
    // The first element's index, if it were in the segment before the end, and in the one after.
    long early = REVERSE && flags.tails ? end : flags.index, late = REVERSE ? flags.index : -1L - end;
    state_t before = identity(), after = identity(), running = identity();
    if (flags.tails) {
        pack_t pack = read_shared(shared, BLOCKED_AT(split));
        UNROLL
        for (uint i = 0; i < PACK; i++) {
            uint step = split * PACK + i;
            after = append_item(after, item_in(pack, MIRROR(i, PACK)),
                                (step <= end ? early : late) + DIRECTION * step);
            before = step == end ? after : before;
            after = step == end ? identity() : after;
        }
    }
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        state_t total =
            total_of_packs(shared, turn, 1, (turn < split ? early : late) + DIRECTION * turn * PACK);
        *leading = turn == split ? running : *leading;
        running = turn == split ? after : combine(running, total);
    }
    *leading = combine(*leading, before);
    return make_pair(running, flags.tails != 0);
}

// Any number of segments end. This lays their outputs over the elements at which they do, to be picked out
// later so that their stores coalesce.
FUNCTION pair_t total_by_elements(LOCAL shared_tile_t *shared, flags_t flags, state_t *leading)
{
    walk_t walk = {prefix_from(identity()), flags};
    tails_t first = flags.tails & (0 - flags.tails);
    UNROLL_BY_4
    for (uint turn = 0; turn < PACKS; turn++, first >>= PACK) {
        pack_t pack = read_shared(shared, BLOCKED_AT(turn)), outputs = blank_pack();
        UNROLL
        for (uint i = 0; i < PACK; i++) {
            bool is_tail = is_at_tail(&walk);
            state_t total = add_step(&walk, item_in(pack, MIRROR(i, PACK)));
            if (STATE_BYTES <= VALUE_BYTES || is_tail) // a wide state may be costly to finish
                set_output(&outputs, MIRROR(i, PACK), finish(total));
            *leading = (uint)first & 1u << i ? total : *leading;
        }
        shared->elements[BLOCKED_AT(turn)] = outputs.words;
    }
    return make_pair(walk.prefix.running, flags.tails != 0);
}
