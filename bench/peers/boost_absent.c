// Stands in for Boost.Compute where it was not built.
#include "peers.h"

const peer_t *boost_compute_peer(void)
{
    return NULL;
}
