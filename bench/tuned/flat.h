// What the designs for flat arrays on a GPU share.
#ifndef SCANBENCH_FLAT_H
#define SCANBENCH_FLAT_H

#include "parts.h"

enum { WINDOW_UNIT = 32 }; // a scan in strips looks back this many tiles for each one of its `window`

static inline uint64_t count_packs(const case_t *c)
{
    return divide_up(c->problem.n, pack_length(&c->problem));
}

// The packs in `tiles` tiles of a shape, and in one more. With that one, n = 2^k + 1 has the shape of 2^k.
static inline uint64_t packs_in(uint64_t tiles, uint64_t workers, uint64_t packs)
{
    return (tiles + 1) * workers * packs;
}

// Tiles are counted from the boundary before the input, as packs are.
static inline uint64_t count_tiles(const job_t *job, const case_t *c)
{
    return groups_for(c->offset % job->pack + c->problem.n,
                      (uint64_t)job->tuning.workers * job->plan->choices.items);
}

// Sets the kernel, if its workers are whole warps and their packs fit in registers.
status_t set_flat_kernel(job_t *job, const char *file, unsigned work_items, fault_t *fault);
void offer_scan_in_strips(search_t *search, unsigned workers, unsigned packs, unsigned ahead, unsigned window,
                          unsigned stagger);

#endif
