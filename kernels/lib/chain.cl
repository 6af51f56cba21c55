// The scan of a chunk, one element at a step.
#include "lib/chunk.cl"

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
