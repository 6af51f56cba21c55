// Single-pass scan for CPUs: each core takes a chunk that fits its own cache, and reads it twice.
//
// The first read brings the chunk in from memory and totals it. The core posts that total and gathers those
// before it (carry.cl). The second read comes from the cache, and scans 16 elements at a time.
// Chunks go by ticket, since a CPU runtime hands each core a long run of work-groups, and the cores must work
// side by side. A work-group is one work-item.
// Traffic: 2n. Zhang, Wang and Ross, Parallel Prefix Sum with SIMD (2020).
#include "lib/chunk.cl"
#include "lib/extras.cl"

// What carry.cl asks for. One lane looks back, so there is nothing to fold.
#define LANES 1
#define lone_tile_total(in, extent, tile) chunk_total(in AND_GATES((extent).gates), (extent).end, tile)
#define fold_lane(fold, lane, state) (state)
typedef char fold_t;

#include "lib/carry.cl"

// Returns the total up to the chunk's end.
FUNCTION state_t scan_chunk(GLOBAL const in_t *in AND_GATES(GLOBAL const in_t *gates), GLOBAL out_t *out,
                            ulong n, ulong chunk, state_t carry)
{
    uint count = chunk_length(chunk, n), done = 0;
    state_t running = identity();
    in += chunk * ITEMS;
    out += chunk * ITEMS;
#if HAS_VECTOR_FORM
    vector_t vectors_before = (vector_t)IDENTITY;
    for (; done + 16 <= count; done += 16) {
        prefetch_vector(in + done, GROUP_COUNT * ITEMS * IN_BYTES); // the chunk likely to come next
        vector_t scanned = scan_vector(VECTOR_AT(in + done));
        vector_t within_chunk = combine_vectors(vectors_before, INCLUSIVE ? scanned : SHIFT_1(scanned));
        store_vector(out + done, combine_vectors((vector_t)carry, within_chunk));
        vectors_before = combine_vectors(vectors_before, (vector_t)scanned.sf);
    }
    finish_streaming();
    running = vectors_before.s0;
#endif
    for (; done < count; done++) {
#if !HAS_VECTOR_FORM
        if (done % CHUNK_RUN == 0) {
            carry = combine(carry, running);
            running = identity();
        }
#endif
        state_t after =
            combine(running, LIFT(in[done], gates[chunk * ITEMS + done], (long)(chunk * ITEMS + done)));
        out[done] = finish(combine(carry, INCLUSIVE ? after : running));
        running = after;
    }
    return combine(carry, running);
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
        if (chunk + 1 < job.tiles)
            post_tile_total(job, chunk, chunk_total(in AND_GATES(gates), n, chunk));
        look_back_t found;
        if (!try_look_back(job, chunk, 0, &found))
            found = look_back_alone(job, chunk, 0);
        state_t carry = combine(found.before_window, found.share);
        post_carry(job, chunk, carry);
        state_t total = scan_chunk(in AND_GATES(gates), out, n, chunk, after_initial(extras, carry));
        if (chunk + 1 == job.tiles)
            write_total(extras, total);
    }
}
