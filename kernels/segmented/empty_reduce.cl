// With no elements, every segment is empty, and a reduction gives each the identity.
#include "core/state.cl"

KERNEL write_identities(ARRAY(out_t, out), ulong count)
{
    SEEK(out);
    for (ulong i = GLOBAL_ID; i < count; i += GROUP_COUNT * WG_SIZE)
        out[i] = finish(identity());
}

KERNEL count_no_runs(ARRAY(ulong, run_count))
{
    if (GLOBAL_ID == 0)
        *SEEK(run_count) = 0;
}
