// Single-pass scan for CPUs: each core takes a chunk that fits its own cache, and reads it twice.
//
// The first read brings the chunk in from memory and totals it. The core posts that total and gathers those
// before it (carry.cl). The second read comes from the cache, and scans 16 elements at a time.
// Chunks go by ticket, since a CPU runtime hands each core a long run of work-groups, and the cores must work
// side by side. A work-group is one work-item.
// Traffic: 2n. Zhang, Wang and Ross, Parallel Prefix Sum with SIMD (2020).
#include "lib/chain.cl"
#include "lib/extras.cl"

// What carry.cl asks for. One lane looks back, so there is nothing to fold.
#define LANES 1
#define lone_tile_total(in, extent, tile) chunk_total(inputs_of(job), (extent).end, tile)
#define fold_lane(fold, lane, state) (state)
typedef char fold_t;

#include "lib/carry.cl"

// Returns the total up to the chunk's end.
FUNCTION state_t scan_chunk(inputs_t in, GLOBAL out_t *out, ulong n, ulong chunk, carry_t carry)
{
    uint count = chunk_length(chunk, n), done = 0;
    state_t of_vectors = identity();
    in = inputs_from(in, (long)(chunk * ITEMS));
    out += chunk * ITEMS;
#if HAS_VECTOR_FORM
    vector_t vectors_before = (vector_t)IDENTITY;
    for (; done + 16 <= count; done += 16) {
        prefetch_vector(in.values + done, GROUP_COUNT * ITEMS * IN_BYTES); // the chunk likely to come next
        vector_t scanned = scan_vector(VECTOR_AT(in.values + done));
        vector_t within_chunk = combine_vectors(vectors_before, INCLUSIVE ? scanned : SHIFT_1(scanned));
        store_vector(out + done, add_carry_to_vector(carry, within_chunk));
        vectors_before = combine_vectors(vectors_before, (vector_t)scanned.sf);
    }
    finish_streaming();
    of_vectors = vectors_before.s0;
#endif
    chain_t chain = start_chain(carry, of_vectors);
    for (; done < count; done++)
        out[done] = scan_item(&chain, done, item_at(in, done), (long)(chunk * ITEMS + done));
    return chain_so_far(&chain);
}

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), ARRAY(status_word_t, status), ARRAY(uint, counter), ulong n,
            ulong epoch EXTRA_PARAMETERS)
{
    SEEK_INPUTS();
    SEEK(out);
    SEEK(status);
    SEEK(counter);
    scan_job_t job = {in, {0, n AND_GATES(gates)}, (uint)divide_up(n, ITEMS), {status, (uint)epoch}};
    job.is_apart = ARE_APART(in, out);
    extras_t extras = EXTRAS;
    if (n == 0)
        write_total(extras, after_initial(extras, identity()));
    uint tickets = (uint)(job.tiles + GROUP_COUNT); // each group draws one blank
    for (uint chunk; (chunk = take_ticket(counter, tickets)) < job.tiles;) {
        bool is_last = chunk + 1 == job.tiles;
        state_t total = is_last ? identity() : chunk_total(inputs_of(job), n, chunk);
        if (!is_last)
            post_tile_total(job, chunk, total);
        carry_t carry = look_back(job, chunk, total);
        carry = carry_after_initial(extras, is_last ? last_carry(carry.in) : carry);
        total = scan_chunk(inputs_of(job), out, n, chunk, carry);
        if (is_last)
            write_total(extras, total);
    }
}
