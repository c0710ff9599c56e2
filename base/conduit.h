/* An accepted connection as a stream of bytes, in the clear or over TLS with ALPN h2. Writes never block:
 * what the socket does not take waits here, and nothing is read until it has left. */
#pragma once

#include "base/loop.h"
#include "base/tls.h"

struct conduit;

struct conduit_callbacks {
    /* Returns false to end the connection. */
    bool (*on_bytes)(const uint8_t *bytes, size_t length, void *data);
    /* After bytes were read or the backlog left: the time to write. Called last, so it may free the conduit.
     */
    loop_callback *on_turn;
    loop_callback *on_closed; /* must free the conduit */
};

/* Takes `fd`. Borrows `tls`, which may be NULL, and `callbacks`. */
struct conduit *conduit_new(struct loop *loop, int fd, const struct tls_authority *tls,
                            const struct conduit_callbacks *callbacks, void *data);
void conduit_free(struct conduit *conduit);
int conduit_fd(const struct conduit *conduit);

void conduit_write(struct conduit *conduit, const uint8_t *bytes, size_t length);
size_t conduit_backlog(const struct conduit *conduit);
/* Hands the backlog to the socket. True if all of it left; if not, a callback follows. */
bool conduit_flush(struct conduit *conduit);
