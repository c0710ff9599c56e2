/* One channel's settings, checked and with the guide's defaults filled in. */
#pragma once

#include "sender/schedule.h"

/* Each enum is in the order of its setting's words. */
enum event_type { EVENT_TYPE_PUSH_TOPIC, EVENT_TYPE_GENERIC, EVENT_TYPE_PLATFORM, EVENT_TYPE_CHANGE };
enum replay_preset { REPLAY_FROM_LATEST, REPLAY_FROM_EARLIEST, REPLAY_FROM_CUSTOM };
enum log_level { LOG_TRACE, LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR };

extern const char *const log_level_names[];

/* What kind of channel it is, which decides the settings that apply. */
enum trait {
    TRAIT_HTTPS = 1 << 0,
    TRAIT_SOURCE = 1 << 1, /* any channel but an https one */
    TRAIT_EVENTS = 1 << 2,
    TRAIT_QUERIES = 1 << 3,
    TRAIT_BUS = 1 << 4, /* platform or change events */
    TRAIT_CHANGES = 1 << 5,
    TRAIT_PUBSUB = 1 << 6,
    TRAIT_COMETD = 1 << 7,
    TRAIT_MANAGED = 1 << 8,
    TRAIT_CLIENT_MANAGED = 1 << 9,
    TRAIT_CUSTOM_REPLAY = 1 << 10,
    TRAIT_POLLING = 1 << 11,
    TRAIT_SCHEDULED = 1 << 12, /* polls or queries */
    TRAIT_CUSTOM_PACKAGE = 1 << 13,
    TRAIT_PASSWORD = 1 << 14,
};

/* Texts are borrowed from `node`. */
struct settings {
    struct node *node; /* as given, in our own spelling */
    unsigned traits;
    const char *name;
    bool enabled;
    struct schedule *schedule; /* or NULL */

    const char *login_url, *pubsub_endpoint; /* NULL unless given */
    const char *user_alias;                  /* NULL with client credentials */
    const char *client_alias;
    char api_version[8];

    const char *subscription; /* the channel name, or the managed subscription's */
    enum replay_preset approach, fallback;
    GBytes *replay_id;
    bool resets_position;
    int64_t max_position_age_ms; /* 0 is no limit */
    bool commits_batches;
    unsigned batch_size, concurrency;
    int64_t poll_wait_ms, expiration_ms;
    int64_t max_silence_ms; /* 0 unless given */
    size_t max_buffer_bytes;
    char **entities; /* the event filter, or NULL */
    bool persistent_dedupe, errors_as_events;

    const char *integration, *interface;
    bool query_all;
    size_t package_size; /* SIZE_MAX for a whole page */

    const char *https_path, *https_alias;
    int https_port;

    bool xml, pretty;
    enum log_level log_level;
};

/* Reads `given`, as changes to `base` if that is not NULL. A setting of `base` that no longer applies is
 * dropped, as the screen would hide it. The result is a new reference. */
struct settings *settings_read(const struct settings *base, const struct node *given, GError **error);
struct settings *settings_ref(struct settings *settings);
void settings_unref(struct settings *settings);

static inline bool settings_have(const struct settings *settings, enum trait trait)
{
    return settings->traits & trait;
}
