// Single-pass scan for CPUs, of a flat array, rows or ragged segments. A flat array is one row.
//
// Each core takes a chunk that fits its own cache, wherever the segments fall, and reads it twice. The first
// read brings it in from memory, and totals what follows its last tail. The core posts that total and gathers
// those before it (grid/look_back.cl). The second read comes from the cache, and scans 16 elements at a time.
// Chunks go by ticket, since a CPU runtime hands each core a long run of work-groups, and the cores must work
// side by side. Traffic: 2n, and the offsets once. Zhang, Wang and Ross, Parallel Prefix Sum with SIMD
// (2020).
#include "core/initial_and_total.cl"
#include "cpu/chunk.cl"
#include "grid/look_back.cl"

// The total of the part of a segment that lies in a chunk, if the segment reaches the chunk's end.
FUNCTION state_t trailing_total(inputs_t in, range_t segment, ulong chunk)
{
    return span_total(in, segment, max(segment.begin, chunk * ITEMS), (chunk + 1) * ITEMS);
}

FUNCTION state_t fallback_tile_total(GLOBAL const in_t *in, extent_t extent, long stride, uint tile)
{
    range_t segment = {extent.first, extent.end};
    return trailing_total(make_inputs(in AND_GATES(extent.gates)), segment, tile);
}

FUNCTION carry_t look_back(scan_job_t job, uint tile, state_t total)
{
    look_back_t found = nothing_found(tile);
    if (!try_look_back(job, tile, 0, &found))
        found = fallback_look_back(job, tile, 0);
    fold_t fold;
    state_t window = fold_lane(&fold, 0, make_pair(found.share, false)); // as the fallback adds it
    carry_t carry = carry_from(found, window, total AND_FOR_SUM(window + total));
    post_carry(job, tile, carry, total);
    return carry;
}

// A scan that takes one element at a step.
typedef struct {
    carry_t carry;
    state_t runs; // the total of the chunk's earlier runs
    draft_t run;
    state_t scanned; // of all three, for any operator but a float sum
} chain_t;

FUNCTION chain_t start_chain(carry_t carry, state_t runs)
{
    chain_t chain = {carry, runs, start_draft(), combine(carry.in, runs)};
    return chain;
}

FUNCTION state_t chain_so_far(const chain_t *chain)
{
#if FLOAT_SUM
    return add_carry(chain->carry, chain->runs + chain->run);
#else
    return chain->scanned;
#endif
}

// Takes element number `done` of the chunk, and returns its output. After an unsound draft, the scan simply
// goes on from where it is.
FUNCTION out_t scan_item(chain_t *chain, uint done, item_t item, long index)
{
    if (done % CHUNK_RUN == 0)
        *chain = is_sound(chain->run)
                     ? start_chain(chain->carry, combine(chain->runs, state_of_draft(chain->run)))
                     : start_chain(last_carry(chain->scanned), identity());
    state_t before = chain_so_far(chain);
    chain->run = draft_item(chain->run, item, index);
    chain->scanned = append_item(chain->scanned, item, index);
    return finish(INCLUSIVE ? chain_so_far(chain) : before);
}

// Moves on to the segment that holds a place, and returns its end, which is past the place.
FUNCTION ulong end_after(bounds_t bounds, ulong *segment, ulong place)
{
    for (; *segment < bounds.segments; ++*segment)
        if (segment_start(bounds, *segment + 1) > place)
            return segment_start(bounds, *segment + 1);
    return bounds.n + 16;
}

// A vector is scanned once more for each segment that starts in it. Returns the total of the last segment, as
// far as the chunk's end.
FUNCTION state_t scan_chunk(inputs_t in, GLOBAL out_t *out, bounds_t bounds, ulong chunk, ulong segment,
                            carry_t carry)
{
    ulong place = chunk * ITEMS, limit = place + chunk_length(chunk, bounds.n);
    ulong end = end_after(bounds, &segment, place);
    state_t of_vectors = identity();
#if HAS_VECTOR_FORM
    // A chunk with no tail is in the cache from being totalled, so the one likely to come next is fetched.
    ulong bytes_ahead = end > limit ? GROUP_COUNT * ITEMS * IN_BYTES : PREFETCH_BYTES;
    vector_t before = (vector_t)IDENTITY;
    for (; place + 16 <= limit; place += 16) {
        vector_t values = load_vector(in, place, bytes_ahead), scanned = scan_vector(values);
        vector_t outputs =
            add_carry_to_vector(carry, combine_vectors(before, INCLUSIVE ? scanned : SHIFT_1(scanned)));
        for (; end < place + 16; end = end_after(bounds, &segment, end)) {
            scanned = scan_vector(splice((vector_t)IDENTITY, values, end - place));
            outputs = splice(outputs, INCLUSIVE ? scanned : SHIFT_1(scanned), end - place);
            before = (vector_t)IDENTITY;
            carry = last_carry(IDENTITY);
        }
        store_vector(VECTOR_PLACE(out, place), IN_ORDER(outputs));
        before = combine_vectors(before, (vector_t)scanned.sf);
    }
    finish_streaming();
    of_vectors = before.s0;
#endif
    chain_t chain = start_chain(carry, of_vectors);
    for (range_t places = {segment_start(bounds, segment), end}; place < limit; place++) {
        if (place == places.end) {
            chain = start_chain(last_carry(identity()), identity());
            places.begin = place;
            places.end = end_after(bounds, &segment, place);
        }
        out[DIRECTION * (long)place] =
            scan_item(&chain, (uint)(place - chunk * ITEMS), item_at(in, DIRECTION * (long)place),
                      index_in(places, place));
    }
    return chain_so_far(&chain);
}

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ARRAY(status_word_t, status), ulong epoch,
            ARRAY(uint, counter) INITIAL_AND_TOTAL_PARAMETERS)
{
    bounds_t bounds = {n, segments, 0, OFFSETS_OR_LENGTH};
    inputs_t inputs = inputs_from(SOUGHT_INPUTS, MIRROR(0, n));
    out = SEEK(out) + MIRROR(0, n);
    SEEK(counter);
    initial_and_total_t given = INITIAL_AND_TOTAL;
    status_t totals = {SEEK(status), (uint)epoch};
    if (n == 0)
        write_total(given, after_initial(given, identity()));
    uint chunks = (uint)divide_up(n, ITEMS);
    uint tickets = (uint)(chunks + GROUP_COUNT); // each group draws a blank
    for (uint chunk; (chunk = take_ticket(counter, tickets)) < chunks;) {
        ulong base = (ulong)chunk * ITEMS, segment = find_segment(bounds, base);
        ulong origin = min(segment_start(bounds, segment), base);
        scan_job_t job = job_within(make_job(inputs, n, DIRECTION, chunks, totals), ITEMS, origin,
                                    segment_start(bounds, segment + 1));
        job.is_apart = ARE_APART(inputs.values, out);
        uint tile =
            chunk - (uint)(origin / ITEMS); // the job is that of the segment open at the chunk's start
        state_t total = identity();
        if (chunk + 1 < chunks) {
            total = trailing_total(inputs, places_of(bounds, find_segment(bounds, base + ITEMS)), chunk);
            post_tile_total(job, tile, total);
        }
        carry_t carry = look_back(job, tile, total);
        if (segment_start(bounds, segment + 1) <= base + ITEMS)
            carry = last_carry(carry.in);
        total = scan_chunk(inputs, out, bounds, chunk, segment, carry_after_initial(given, carry));
        if (chunk + 1 == chunks)
            write_total(given, total);
    }
}
