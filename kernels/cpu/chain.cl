// What a CPU's scan carries along a segment, from one run of a chunk to the next.
#include "core/prefix.cl"

// One chain through a whole chunk would lose a float's digits, so it starts again after this many elements.
#define CHUNK_RUN 128u

// Only an operator that may round needs the totals of its runs. A product rounds as much in any order.
#if OP_ARGMIN || OP_ARGMAX || OP_AFFINE || OP_PRODUCT || (HAS_VECTOR_FORM && !IS_FLOAT)
#define ROUNDS 0
#else
#define ROUNDS 1
#endif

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

// For a scan that simply goes on from where it is.
FUNCTION chain_t chain_from(state_t scanned)
{
#if APPENDS // and so needs no gain
    scanned = resume(scanned.value);
#endif
    chain_t chain = {last_carry(scanned), identity(), start_draft(), scanned};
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

// Ends a run that was taken one element at a step.
FUNCTION chain_t renew_chain(chain_t chain)
{
    return ROUNDS && is_sound(chain.run)
               ? start_chain(chain.carry, combine(chain.runs, state_of_draft(chain.run)))
               : chain_from(chain.scanned);
}
