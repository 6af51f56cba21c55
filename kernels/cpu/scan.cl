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

// Only an operator that may round needs the totals of its runs.
#if OP_ARGMIN || OP_ARGMAX || OP_AFFINE || (HAS_VECTOR_FORM && !IS_FLOAT)
#define ROUNDS 0
#else
#define ROUNDS 1
#endif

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

// Ends a run. After an unsound draft, the scan simply goes on from where it is.
FUNCTION chain_t renew_chain(chain_t chain)
{
    return ROUNDS && is_sound(chain.run)
               ? start_chain(chain.carry, combine(chain.runs, state_of_draft(chain.run)))
               : start_chain(last_carry(chain.scanned), identity());
}

// Scans places [place, end), which lie in one run of one segment.
FUNCTION void scan_run(chain_t *chain, inputs_t in, GLOBAL out_t *out, range_t segment, ulong place,
                       ulong end)
{
#if APPENDS_VECTORS
    vector_drafts_t drafts;
    uint vectors = (uint)(end - place) / 16;
    if (draft_vectors(in, place, vectors, &drafts) && suits_start(&drafts, chain->scanned.value)) {
        chain->run = drafts.last;
        chain->scanned = resume(apply_drafts(in, out, place, vectors, &drafts, chain->scanned.value));
        place += 16 * vectors;
    }
#elif OP_ARGMIN || OP_ARGMAX
    chain->scanned = scan_indices(chain->scanned, in, out, segment, place, end);
    return;
#endif
    for (; place < end; place++) {
        item_t item = item_at(in, DIRECTION * (long)place);
        state_t before = chain_so_far(chain);
        if (ROUNDS)
            chain->run = draft_item(chain->run, item, index_in(segment, place));
        chain->scanned = append_item(chain->scanned, item, index_in(segment, place));
        out[DIRECTION * (long)place] = finish(INCLUSIVE ? chain_so_far(chain) : before);
    }
}

// Rows of a few 64-bit elements are faster one by one.
FUNCTION bool suits_vectors(bounds_t bounds)
{
#if RAGGED || KEYED || STATE_BYTES > VALUE_BYTES
    return true;
#else
    return VALUE_BYTES < 8 || bounds.length >= 8;
#endif
}

#if HAS_VECTOR_FORM
// Moves `segment` on to the last that starts in the vector at `place`. With a pitch, each row's lanes of
// `values` are loaded from past its gap.
FUNCTION numbers_t find_heads(inputs_t in, bounds_t bounds, ulong place, ulong bytes_ahead,
                              segment_t *segment, vector_t *values)
{
    numbers_t heads = 0;
    while (segment->places.end < place + 16) {
        ulong head = segment->places.end - place;
        *segment = next_full_segment(bounds, *segment);
        heads = FROM_LANE(head) ? (numbers_t)(BITS_TYPE)head : heads;
        if (PITCHED)
            *values = splice(
                *values, load_vector(inputs_of_row(in, bounds, segment->number), place, bytes_ahead), head);
    }
    return heads;
}
#endif

// Returns the total of the last segment, as far as the chunk's end.
FUNCTION state_t scan_chunk(inputs_t in, GLOBAL out_t *out, bounds_t bounds, ulong chunk, segment_t segment,
                            carry_t carry)
{
    ulong place = chunk * ITEMS, limit = place + chunk_length(chunk, bounds.n);
    state_t of_vectors = identity();
#if HAS_VECTOR_FORM
    // A chunk with no tail is in the cache from being totalled, so the one likely to come next is fetched.
    ulong bytes_ahead = segment.places.end > limit ? GROUP_COUNT * ITEMS * IN_BYTES : PREFETCH_BYTES;
    vector_t before = splat(identity());
    while (suits_vectors(bounds) && place + 16 <= limit) {
        vector_t values = load_vector(inputs_of_row(in, bounds, segment.number), place, bytes_ahead);
        vector_t scanned, outputs;
        if (segment.places.end >= place + 16) {
            scanned = scan_vector(values, 0);
            outputs = add_carry_to_vector(
                carry, combine_vectors(before, INCLUSIVE ? scanned : shift_vector(scanned, 0)));
        } else {
            ulong carried = segment.places.end - place;
            numbers_t heads = find_heads(in, bounds, place, bytes_ahead, &segment, &values);
            scanned = scan_vector(values, heads);
            outputs = INCLUSIVE ? scanned : shift_vector(scanned, heads);
            outputs = splice(add_carry_to_vector(carry, combine_vectors(before, outputs)), outputs, carried);
            before = splat(identity());
            carry = last_carry(identity());
        }
        store_field(out, place, finish_vector(outputs), in.values);
        before = combine_vectors(before, splat(last_of(scanned)));
        place += 16;
#if OP_LOGADDEXP
        place = scan_near_top(inputs_of_row(in, bounds, segment.number), out, place,
                              min(limit, segment.places.end), bytes_ahead, carry.in, &before);
#endif
    }
    of_vectors = last_of(before);
#endif
    chain_t chain = start_chain(carry, of_vectors);
    while (place < limit) {
        if (place % ITEMS % CHUNK_RUN == 0)
            chain = renew_chain(chain);
        for (ulong end, run_end = end_of_chunk_run(place, limit); place < run_end; place = end) {
            if (place == segment.places.end) {
                chain = start_chain(last_carry(identity()), identity());
                segment = next_full_segment(bounds, segment);
            }
            // Offsets may be out of order.
            end = segment.places.end > place ? min(run_end, segment.places.end) : run_end;
            scan_run(&chain, inputs_of_row(in, bounds, segment.number), out, segment.places, place, end);
        }
    }
#if HAS_VECTOR_FORM || APPENDS_VECTORS
    finish_streaming();
#endif
    return chain_so_far(&chain);
}

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ARRAY(status_word_t, status), ulong epoch,
            ARRAY(uint, counter) INITIAL_AND_TOTAL_PARAMETERS)
{
    bounds_t bounds = BOUNDS(0);
    ulong skipped = narrow_to_segments(&bounds);
    n = bounds.n;
    inputs_t inputs = inputs_from(SOUGHT_INPUTS, skipped + MIRROR(0, n));
    out = SEEK(out) + skipped + MIRROR(0, n);
    SEEK(counter);
    initial_and_total_t given = INITIAL_AND_TOTAL;
    status_t totals = {SEEK(status), (uint)epoch};
    if (n == 0)
        write_total(given, after_initial(given, identity()));
    uint chunks = (uint)divide_up(n, ITEMS);
    uint tickets = (uint)(chunks + GROUP_COUNT); // each group draws a blank
    for (uint chunk; (chunk = take_ticket(counter, tickets)) < chunks;) {
        ulong base = (ulong)chunk * ITEMS;
        segment_t open = segment_at(bounds, base);
        scan_job_t job =
            job_within(make_job(inputs_of_row(inputs, bounds, open.number), n, DIRECTION, chunks, totals),
                       ITEMS, open.places.begin, open.places.end);
        job.in_place = ARE_SAME(inputs.values, out);
        uint tile = chunk - (uint)(open.places.begin / ITEMS); // in the job
        state_t total = identity();
        if (chunk + 1 < chunks) {
            segment_t last = segment_at(bounds, base + ITEMS);
            total = trailing_total(inputs_of_row(inputs, bounds, last.number), last.places, chunk);
            post_tile_total(job, tile, total);
        }
        carry_t carry = look_back(job, tile, total);
        if (open.places.end <= base + ITEMS)
            carry = last_carry(carry.in);
        total = scan_chunk(inputs, out, bounds, chunk, open, carry_after_initial(given, carry));
        if (chunk + 1 == chunks)
            write_total(given, total);
    }
}
