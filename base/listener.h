/* A listening TCP socket that can refuse connections for a while and keep its port. */
#pragma once

#include "base/loop.h"

#include <sys/socket.h>

/* How a server ends a call on purpose. Over HTTP/1.1, CUT_RST_STREAM is a reset and CUT_GOAWAY a close. */
enum cut { CUT_CLOSE, CUT_RESET, CUT_RST_STREAM, CUT_GOAWAY };

struct listener;

/* Takes `fd`, which is non-blocking and has TCP_NODELAY set. */
typedef void listener_callback(int fd, const struct sockaddr *peer, socklen_t peer_length, void *data);

/* `address` is numeric; a `port` of 0 picks a free one. FAIL_HARNESS names a port that is in use. */
struct listener *listener_new(struct loop *loop, const char *address, int port, listener_callback *callback,
                              void *data, GError **error);
void listener_free(struct listener *listener);
int listener_port(const struct listener *listener);
void listener_refuse(struct listener *listener, bool refuse);

/* Ends an accepted connection, with a TCP reset or an orderly close. The descriptor stays open. */
void listener_cut_connection(int fd, enum cut how);
