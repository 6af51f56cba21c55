// Host code that is loaded at run time: users' programs, and Python's frameworks. user/program.c calls it.
#ifndef SCANBENCH_PEERS_PROGRAMS_H
#define SCANBENCH_PEERS_PROGRAMS_H

#include "peers.h"

extern const peer_t program_peer, python_peer;

void plan_program(const case_t *c, plan_t *plan, const peer_t *peer);

#endif
