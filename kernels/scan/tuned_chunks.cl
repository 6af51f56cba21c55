// Single-pass scan for CPUs: each core takes a chunk that fits its own cache, and reads it twice.
//
// The first read brings the chunk in from memory and totals it. The core posts that total and gathers those
// before it (carry.cl). The second read comes from the cache, and scans 16 elements at a time.
// Chunks go by ticket, since a CPU runtime hands each core a long run of work-groups, and the cores must work
// side by side. A work-group is one work-item.
// Traffic: 2n. Zhang, Wang and Ross, Parallel Prefix Sum with SIMD (2020).
#include "lib/carry.cl"
#include "lib/vector.cl"

RARE_FUNCTION value_t lone_tile_total(GLOBAL const value_t *in, uint first, ulong end, ulong tile)
{
    return chunk_total(in + first + tile * ITEMS, chunk_length(tile, end - first));
}

FUNCTION void scan_chunk(GLOBAL const value_t *in, GLOBAL value_t *out, uint count, value_t carry)
{
    uint done = 0;
    vector_t vectors_before = (vector_t)IDENTITY;
    for (; done + 16 <= count; done += 16) {
        prefetch_vector(in + done, GROUP_COUNT * ITEMS * VALUE_BYTES); // the chunk likely to come next
        vector_t scanned = scan_vector(VECTOR_AT(in + done));
        vector_t within_chunk = combine_vectors(vectors_before, INCLUSIVE ? scanned : SHIFT_1(scanned));
        store_vector(out + done, combine_vectors((vector_t)carry, within_chunk));
        vectors_before = combine_vectors(vectors_before, (vector_t)scanned.sf);
    }
    for (value_t running = vectors_before.s0; done < count; done++) {
        value_t after = combine(running, in[done]);
        out[done] = combine(carry, INCLUSIVE ? after : running);
        running = after;
    }
}

KERNEL scan(ARRAY(const value_t, in), ARRAY(value_t, out), ARRAY(ulong, status), ARRAY(uint, counter), ulong n,
            ulong epoch)
{
    SEEK(in);
    SEEK(out);
    SEEK(status);
    SEEK(counter);
    scan_job_t job = {in, 0, n, divide_up(n, ITEMS), {status, (uint)epoch}};
    uint tickets = (uint)(job.tiles + GROUP_COUNT); // each group draws one blank
    for (ulong chunk; (chunk = take_ticket(counter, tickets)) < job.tiles;) {
        if (chunk + 1 < job.tiles)
            post_tile_total(job, chunk, lone_tile_total(in, 0, n, chunk));
        value_t carry;
        if (!try_carry(job, chunk, PATIENCE, &carry))
            carry = compute_carry_alone(job, chunk);
        scan_chunk(in + chunk * ITEMS, out + chunk * ITEMS, chunk_length(chunk, n), carry);
    }
    finish_streaming();
}
