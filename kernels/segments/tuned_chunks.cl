// Scan and reduce of rows and ragged segments, for CPUs. The array is cut into equal chunks, wherever its
// segments fall. A work-group is one work-item, which finds a chunk's first segment and goes on from there.
//
// A scan is scan/tuned_chunks.cl, but totals only what follows a chunk's last cut. It keeps to whole, aligned
// vectors, and scans a vector once more for each cut in it. A reduction leaves the segments that cross from
// chunk to chunk to a second launch (edges.cl).
// Traffic: 2n for a scan, n for a reduction, and the offsets once.
#undef WARP_WIDTH
#define WARP_WIDTH 1
#include "lib/chunk.cl"
#include "lib/cuts.cl"
#include "lib/extras.cl"

// Here `in` and `out` point to the first element in the order of the scan.
#define AT(array, place) (array)[DIRECTION * (long)(place)]

#if HAS_VECTOR_FORM
#define VECTOR_PLACE(array, place) (&AT(array, (place) + (REVERSE ? 15 : 0)))
#define IN_ORDER(vector) (REVERSE ? (vector).sfedcba9876543210 : (vector))

FUNCTION vector_t load_vector(inputs_t in, ulong place, ulong bytes_ahead)
{
    prefetch_vector(VECTOR_PLACE(in.values, place), DIRECTION * bytes_ahead);
    vector_t vector = VECTOR_AT(VECTOR_PLACE(in.values, place));
    return IN_ORDER(vector);
}

// The elements of `later` from number `first` on, and those of `earlier` before it.
FUNCTION vector_t splice(vector_t earlier, vector_t later, ulong first)
{
    typedef VECTOR_OF(BITS_TYPE) numbers_t;
    numbers_t numbers = (numbers_t)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return select(earlier, later, numbers >= (numbers_t)(BITS_TYPE)first);
}
#endif

// The total of some of a segment's places in one chunk. In order, they go to the chunk's end.
FUNCTION state_t span_total(inputs_t in, range_t segment, ulong place, ulong end)
{
    state_t total = identity();
#if HAS_VECTOR_FORM && TOTALS_IN_ORDER
    for (ulong start = place - place % ITEMS % 16; start + 16 <= end; place = start += 16)
        total +=
            scan_vector(splice((vector_t)IDENTITY, load_vector(in, start, PREFETCH_BYTES), place - start)).sf;
#elif HAS_VECTOR_FORM && COMMUTATIVE
    if (place + 16 <= end) {
        vector_t totals = (vector_t)IDENTITY;
        for (; place + 16 <= end; place += 16)
            totals = combine_vectors(totals, load_vector(in, place, PREFETCH_BYTES));
        if (place < end)
            totals =
                combine_vectors(totals, splice((vector_t)IDENTITY, load_vector(in, end - 16, PREFETCH_BYTES),
                                               place + 16 - end));
        return scan_vector(totals).sf;
    }
#endif
    for (uint length; place < end; place += length) {
        length = (uint)min(end - place, (ulong)left_in_run(place % ITEMS));
        total = combine(total, run_total(inputs_from(in, DIRECTION * (long)place), DIRECTION, length,
                                         index_in(segment, place), DIRECTION));
    }
    return total;
}

FUNCTION ulong find_segment(cuts_t cuts, ulong place)
{
    range_t all = {0, cuts.segments};
    return segment_holding(cuts, all, place);
}

#if REDUCES
#include "lib/edges.cl"

KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), CUTS_PARAMETERS, ARRAY(opening_t, scratch))
{
    cuts_t cuts = CUTS_FROM(0);
    inputs_t inputs = inputs_from(SOUGHT_INPUTS, MIRROR(0, n));
    SEEK(out);
    edges_t edges = edges_in(SEEK(scratch), GROUP_COUNT);
    ulong base = GROUP_ID * ITEMS, limit = base + chunk_length(GROUP_ID, n);
    // An empty segment between two chunks is the earlier one's.
    ulong open = base > 0 ? find_segment(cuts, base) : 0, origin = min(cut_at(cuts, open), base);

    ulong place = base, segment = open;
    for (; segment < segments && cut_at(cuts, segment + 1) <= limit; segment++) {
        range_t places = places_of(cuts, segment);
        state_t total = span_total(inputs, places, place, places.end);
        if (places.begin < base)
            edges.leading[GROUP_ID] = total;
        else
            out[MIRROR(segment, segments)] = finish(total);
        place = max(place, places.end);
    }
    if (CROSSES_TILES)
        record_edges(edges, GROUP_ID, MIRROR(open, segments), origin / ITEMS,
                     make_part(span_total(inputs, places_of(cuts, segment), place, limit), segment > open));
}

#else
#include "lib/chain.cl"

FUNCTION state_t total_from(inputs_t in, range_t segment, ulong chunk)
{
    return span_total(in, segment, max(segment.begin, chunk * ITEMS), (chunk + 1) * ITEMS);
}

// What carry.cl asks for. Chunks are counted from the one in which the open segment starts.
#define LANES 1
#define lone_tile_total(in, extent, tile) \
    total_from(inputs_of(job), (range_t){(extent).first, (extent).end}, tile)
#define fold_lane(fold, lane, state) (state)
typedef char fold_t;

#include "lib/carry.cl"

// Moves on to the segment that holds a place, and returns its end, which is past the place.
FUNCTION ulong end_after(cuts_t cuts, ulong *segment, ulong place)
{
    for (; *segment < cuts.segments; ++*segment)
        if (cut_at(cuts, *segment + 1) > place)
            return cut_at(cuts, *segment + 1);
    return cuts.n + 16;
}

// Returns the total of the last segment, as far as the chunk's end.
FUNCTION state_t scan_chunk(inputs_t in, GLOBAL out_t *out, cuts_t cuts, ulong chunk, ulong segment,
                            carry_t carry)
{
    ulong place = chunk * ITEMS, limit = place + chunk_length(chunk, cuts.n);
    ulong cut = end_after(cuts, &segment, place);
    state_t of_vectors = identity();
#if HAS_VECTOR_FORM
    // A chunk with no cut is in the cache from being totalled, so the one likely to come next is fetched.
    ulong bytes_ahead = cut > limit ? GROUP_COUNT * ITEMS * IN_BYTES : PREFETCH_BYTES;
    vector_t before = (vector_t)IDENTITY;
    for (; place + 16 <= limit; place += 16) {
        vector_t values = load_vector(in, place, bytes_ahead), scanned = scan_vector(values);
        vector_t outputs =
            add_carry_to_vector(carry, combine_vectors(before, INCLUSIVE ? scanned : SHIFT_1(scanned)));
        for (; cut < place + 16; cut = end_after(cuts, &segment, cut)) {
            scanned = scan_vector(splice((vector_t)IDENTITY, values, cut - place));
            outputs = splice(outputs, INCLUSIVE ? scanned : SHIFT_1(scanned), cut - place);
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
    for (range_t places = {cut_at(cuts, segment), cut}; place < limit; place++) {
        if (place == places.end) {
            chain = start_chain(last_carry(identity()), identity());
            places.begin = place;
            places.end = end_after(cuts, &segment, place);
        }
        AT(out, place) = scan_item(&chain, (uint)(place - chunk * ITEMS),
                                   item_at(in, DIRECTION * (long)place), index_in(places, place));
    }
    return chain_so_far(&chain);
}

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), CUTS_PARAMETERS, ARRAY(status_word_t, status), ulong epoch,
            ARRAY(uint, counter) EXTRA_PARAMETERS)
{
    cuts_t cuts = CUTS_FROM(0);
    inputs_t inputs = inputs_from(SOUGHT_INPUTS, MIRROR(0, n));
    out = SEEK(out) + MIRROR(0, n);
    SEEK(counter);
    extras_t extras = EXTRAS;
    status_t totals = {SEEK(status), (uint)epoch};
    uint chunks = (uint)divide_up(n, ITEMS),
         tickets = (uint)(chunks + GROUP_COUNT); // each group draws a blank
    for (uint chunk; (chunk = take_ticket(counter, tickets)) < chunks;) {
        ulong base = (ulong)chunk * ITEMS, segment = find_segment(cuts, base);
        ulong origin = min(cut_at(cuts, segment), base);
        scan_job_t job = job_within(make_job(inputs, n, DIRECTION, chunks, totals), ITEMS, origin,
                                    cut_at(cuts, segment + 1));
        uint tile = chunk - (uint)(origin / ITEMS);
        state_t total = identity();
        if (chunk + 1 < chunks) {
            total = total_from(inputs, places_of(cuts, find_segment(cuts, base + ITEMS)), chunk);
            post_tile_total(job, tile, total);
        }
        carry_t carry = look_back(job, tile, total);
        if (cut_at(cuts, segment + 1) <= base + ITEMS)
            carry = last_carry(carry.in);
        total = scan_chunk(inputs, out, cuts, chunk, segment, carry_after_initial(extras, carry));
        if (chunk + 1 == chunks)
            write_total(extras, total);
    }
}

#endif
