/* Where a channel is in its stream, and where its next subscription starts.
 *
 * A channel that started at Latest has no position until its first event, and a second subscription at Latest
 * would miss what came between the two. So it keeps an anchor, the org's time of the first, and subscribes
 * again from Earliest, sifting out the events stamped before that. */
#pragma once

#include "sender/channel.h"
#include "sender/source/event.h"

struct position {
    struct channel *channel;
    GString *replay;           /* bytes, or empty; on a managed subscription, its first confirmed commit */
    int64_t stamp_ms;          /* when the event at `replay` was published; kept only for maxPositionAge */
    char *org_id;              /* whose stream it is in, or NULL */
    enum replay_preset preset; /* applies while there is no `replay` */
    int64_t anchor_ms;         /* 0 if there is none */
    bool sifting;
    bool unsaved;
};

/* Where to subscribe. `replay` is borrowed, and set for REPLAY_FROM_CUSTOM alone. */
struct start {
    enum replay_preset preset;
    const uint8_t *replay;
    size_t replay_size;
};

/* Reads the saved position, or forgets it if the settings say so. Free with position_clear() even on failure.
 */
bool position_load(struct position *position, struct channel *channel, GError **error);
void position_clear(struct position *position);

/* Writes the position if it has changed, in the caller's transaction if there is one. */
void position_save(struct position *position);

/* Drops a position that was saved for another org, and reports that. */
void position_enter_org(struct position *position, const char *org_id);

/* Decides where a client-managed subscription starts. `org_ms` is the org's time. */
struct start position_start(struct position *position, int64_t org_ms);

/* Moves a client-managed position to `event`. */
void position_advance(struct position *position, const struct event *event, const char *replay_text,
                      int64_t org_ms);

/* Whether `event` is from before the anchor. The first one that is not ends the sifting. */
bool position_sifts_out(struct position *position, const struct event *event);

/* Goes on from `preset`. What is saved stays until an event replaces it, so that a restart falls back the
 * same way. */
void position_fall_back(struct position *position, enum replay_preset preset);
