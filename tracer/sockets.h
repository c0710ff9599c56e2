/* The tree's connections. One to the tree itself or to the owner is inside, and holds the clocks only while
 * bytes are in flight. Any other is outside: its peer lives in real time, so the clocks must not jump while
 * the tree awaits its answer. We take that to be so while the tree was the last to speak. */
#pragma once

#include "tracer/tree.h"

struct sockets *sockets_new(bool wary);

/* Handlers for the calls of those names. */
void sockets_on_connect(struct thread *thread);
void sockets_on_setsockopt(struct thread *thread);

/* The thread has stopped at the start of a call that writes to, or reads from, the descriptor that is its
 * first argument. These are seen only once the tree is watched at every call. */
void sockets_on_send(struct thread *thread);
void sockets_on_receive(struct thread *thread);

/* Whom the socket that is the call's first argument was connected to, as in "port 5432"; or NULL. Borrowed.
 */
const char *sockets_peer(const struct thread *thread);

/* How many reads have brought something from the owner. */
unsigned sockets_owner_reads(const struct sockets *sockets);

/* Whether no bytes are in flight and no answer is awaited. */
bool sockets_are_still(struct tree *tree);
