/* Where a channel is in its stream, and where its next subscription starts.
 *
 * A channel that started at Latest has no position until its first event, and a second subscription at Latest
 * would miss what came between the two. So with safeguards it stores an anchor, the org's time of its first
 * attempt, and subscribes again from Earliest, sifting out the events stamped before that. It also stores how
 * far it has sifted, so that the old events are read only once.
 *
 * A position that is no longer valid gives way to an anchor before all events, since all are still owed. */
#pragma once

#include "sender/channel.h"
#include "sender/source/event.h"

struct position {
    struct channel *channel;
    GString *replay; /* bytes, or empty; on a managed subscription, the last commit that the org confirmed */
    int64_t
        stamp_ms; /* when the event at `replay` was published. It outlasts a fall back, and so shows one */
    char *org_id; /* whose stream it is in, or NULL */
    enum replay_preset preset; /* applies while there is no `replay` */
    int64_t anchor_ms;         /* 0 if there is none */
    GString *sifted;           /* the replay ID up to which no event is needed, or empty */
    unsigned attempts;         /* to subscribe, since the start or the last fall back */
    int64_t first_attempt_ms;  /* by our own calendar */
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

/* Writes it now, in a transaction of its own. */
void position_store(struct position *position);

/* Notes that the channel sets out to sign in and subscribe. */
void position_note_attempt(struct position *position);

/* Whether the channel has safeguards, is to start at Latest, and has neither a position nor an anchor. */
bool position_lacks_anchor(const struct position *position);

/* For a channel with safeguards that is to start at Latest: stores an anchor if it has none. True if this is
 * its first attempt, so that a subscription at Latest leaves no gap. */
bool position_anchor(struct position *position, int64_t org_ms);

/* Begins to sift, and says where to subscribe for that. */
struct start position_sift(struct position *position);

/* Notes that nothing up to `replay` is needed again, should the channel go on from its anchor once more. */
void position_note_settled(struct position *position, const GString *replay);

/* Forgets how far it has sifted, since the org no longer knows that place. False if it had not begun. */
bool position_sift_afresh(struct position *position);

/* Drops a position that was saved for another org, and reports that. */
void position_enter_org(struct position *position, const char *org_id);

/* Decides where a client-managed subscription starts. `org_ms` is the org's time. */
struct start position_start(struct position *position, int64_t org_ms);

/* Moves a client-managed position to `event`. */
void position_advance(struct position *position, const struct received_event *event, const char *replay_text,
                      int64_t org_ms);

bool position_is_before_anchor(const struct position *position, const struct received_event *event);

/* Whether `event` is to be passed over. The first one from after the anchor ends the sifting. */
bool position_sifts_out(struct position *position, const struct received_event *event);

/* When `event` was published, as far as that can be believed. */
int64_t position_date_event(const struct received_event *event, int64_t org_ms);

/* The org silently replaces a commit that has expired. So one that is near that age gives way to an anchor,
 * with everything up to the commit counted as sifted. */
void position_outlast_commit(struct position *position, int64_t org_ms);

/* Goes on from Earliest, and stores that, so that a restart does not offer the rejected position again. */
void position_rewind(struct position *position);

/* Goes on from `preset`. What is saved stays until an event or an anchor replaces it, so that a restart falls
 * back the same way. */
void position_fall_back(struct position *position, enum replay_preset preset);
