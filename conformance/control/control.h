/* The control API and the console of `serve`, on a listener of their own. Nothing sent here can make the
 * program read a file that it does not come with, or run a command. */
#pragma once

#include "conformance/world.h"

enum { CONTROL_MAX_BODY_BYTES = 16 << 20 };

/* Borrows `world`, which is live and has TLS, and listens on its address. It borrows `token` too, which may
 * be NULL only on loopback. */
struct control *control_new(struct world *world, int port, const char *token, GError **error);
void control_free(struct control *control);

/* The ready line, as a new object: world_connection(), `controlUrl` and, if one is needed, `controlToken`. */
json_t *control_info(const struct control *control);
