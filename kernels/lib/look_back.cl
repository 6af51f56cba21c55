// The former names of lib/carry.cl.
#include "lib/carry.cl"
#include "lib/team.cl"
