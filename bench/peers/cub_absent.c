// Stands in for CUB where it was not built.
#include "peers.h"

const peer_t *cub_peer(void)
{
    return NULL;
}

const char *cub_version(void)
{
    return "";
}

const char *cub_compiler(void)
{
    return "";
}
