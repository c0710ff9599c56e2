/* One direction of a network between a server and its clients. Whatever is passed along it arrives after a
 * delay in timer time, and nothing overtakes what was passed earlier. */
#pragma once

#include "base/loop.h"

struct delay_line;

/* Both directions, as the server sees them. They are borrowed, and a NULL line has no delay. */
struct distance {
    struct delay_line *inbound, *outbound;
};

/* `next_delay_ms` is asked once for each thing that is passed. */
struct delay_line *delay_line_new(struct loop *loop, int64_t (*next_delay_ms)(void *data), void *data);

/* Releases what is still in transit, which never arrives. */
void delay_line_free(struct delay_line *line);

bool delay_line_is_empty(const struct delay_line *line);

/* Whether something passed now would arrive later. It draws the delay, so delay_line_pass() must follow if
 * the answer is true. If it is false the caller goes on at once, and need not copy anything. Takes NULL. */
bool delay_line_holds(struct delay_line *line);

/* Calls `arrive` once the delay that delay_line_holds() drew is over, and then `release`. */
void delay_line_pass(struct delay_line *line, loop_callback *arrive, GDestroyNotify release, void *data);

/* Does loop_send() after the line's delay, or at once if there is none. Takes NULL for `line`. */
void delay_line_send(struct delay_line *line, struct loop *loop, const struct send_kind *kind, void *data);
