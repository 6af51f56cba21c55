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

// Starts the next segment, if this one ends at `place`.
FUNCTION void pass_tail(chain_t *chain, bounds_t bounds, segment_t *segment, ulong place)
{
    if (place == segment->places.end) {
        *chain = chain_from(identity());
        *segment = next_full_segment(bounds, *segment);
    }
}

// Scans places [place, end), which lie in one run of one segment.
FUNCTION void scan_run(chain_t *chain, inputs_t in, GLOBAL out_t *out, range_t segment, ulong place,
                       ulong end)
{
#if OP_ARGMIN || OP_ARGMAX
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

#if TAKES_VECTORS
// Scans the whole vectors among a run's places [place, end), and returns where it stopped.
FUNCTION ulong scan_vectors_of_run(chain_t *chain, inputs_t in, GLOBAL out_t *out, bounds_t bounds,
                                   segment_t *segment, ulong place, ulong end, ulong bytes_ahead)
{
    vector_run_t run = {.in = inputs_of_row(in, bounds, segment->number),
                        .out = out,
                        .place = place,
                        .bytes_ahead = bytes_ahead,
                        .count = (uint)(end - place) / 16,
                        .in_place = ARE_SAME(in.values, out)};
    end = place + 16 * run.count;
    if (segment->places.end >= end) // which is compiled apart, without any test for heads
        return run.count > 0 && scan_vectors(chain, run) ? end : place;
    heads_t heads;
    segment_t last = *segment;
    for (uint word = 0; place + 64 * word < end; word++)
        heads.words[word] = find_heads(bounds, place + 64 * word, min(end, place + 64 * word + 64), &last);
    run.heads = &heads;
#if PITCHED
    run.gap = DIRECTION * (long)bounds.gap;
#endif
    if (!scan_vectors(chain, run))
        return place;
    *segment = last;
    return end;
}
#endif

// Returns the total of the last segment, as far as the chunk's end.
FUNCTION state_t scan_chunk(inputs_t in, GLOBAL out_t *out, bounds_t bounds, ulong chunk, segment_t segment,
                            carry_t carry)
{
    ulong place = chunk * ITEMS, limit = place + chunk_length(chunk, bounds.n);
    chain_t chain = start_chain(carry, identity());
#if TAKES_VECTORS
    // A chunk with no tail is in the cache from being totalled, so the one likely to come next is fetched.
    ulong bytes_ahead = segment.places.end > limit ? GROUP_COUNT * ITEMS * IN_BYTES : PREFETCH_BYTES;
#endif
    while (place < limit) {
        ulong run_end = min(limit, place + CHUNK_RUN);
#if TAKES_VECTORS
        pass_tail(&chain, bounds, &segment, place); // so that rows of whole runs have no heads to test for
        place = scan_vectors_of_run(&chain, in, out, bounds, &segment, place, run_end, bytes_ahead);
        if (place == run_end)
            continue;
#endif
        for (ulong end; place < run_end; place = end) {
            pass_tail(&chain, bounds, &segment, place);
            // Offsets may be out of order.
            end = segment.places.end > place ? min(run_end, segment.places.end) : run_end;
            scan_run(&chain, inputs_of_row(in, bounds, segment.number), out, segment.places, place, end);
        }
        if (place < limit)
            chain = renew_chain(chain);
    }
#if TAKES_VECTORS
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
