/* What the files of the bus share. Nothing outside sim/bus/ includes this. */
#pragma once

#include "base/loop.h"
#include "sim/bus/bus.h"
#include "sim/bus/positions.h"
#include "sim/bus/store.h"
#include "sim/db/database.h"
#include "sim/org_settings.h"
#include "sim/usage_counter.h"

struct bus {
    struct part_env env;
    const struct meta *meta;
    struct records *records;
    struct auth *auth;
    unsigned batch_depth;
    int64_t clock_ms; /* the calendar, except that it never runs back */
    int64_t last_event;
    int64_t replay_base;
    size_t replay_width;
    struct positions positions;

    int64_t retention_ms[EVENT_KIND_COUNT];
    struct store stores[EVENT_KIND_COUNT];
    GTree *topics; /* by name */
    struct schemas *schemas;
    struct channels *channels;
    struct channels *next_channels; /* those of a definition that has been prepared */
    GPtrArray *managed;             /* of struct managed, in the order defined */
    struct archive *archive;        /* NULL without a data folder */

    int64_t last_subscription;
    GQueue waking; /* subscriptions with news */
    struct timer wake_timer;

    struct usage_counter delivered[EVENT_KIND_COUNT]; /* platform events also count change events */
    struct usage_counter published;
    int64_t last_commit_number;
    GString *payload, *frame; /* scratch for the event being published */
};

static inline int64_t bus_now_ms(struct bus *bus)
{
    int64_t calendar_ms = loop_calendar_ms(bus->env.loop);
    bus->clock_ms = MAX(bus->clock_ms, calendar_ms);
    return bus->clock_ms;
}

/* Events of `kind` that were published at or before this have expired. */
static inline int64_t bus_horizon_ms(struct bus *bus, enum event_kind kind)
{
    return bus_now_ms(bus) - bus->retention_ms[kind];
}

static inline struct usage_counter *bus_delivered(struct bus *bus, enum event_kind kind)
{
    return &bus->delivered[kind == EVENT_CHANGE ? EVENT_PLATFORM : kind];
}

/* The journal's words for the kinds. */
extern const char *const event_kind_names[EVENT_KIND_COUNT];

/* Writes a replay ID as the journal has them: in decimal, as text. */
void bus_put_replay_id(GString *out, const char *key, int64_t replay_id);

/* Call when a replay ID has been given out, or the numbering has changed. */
void bus_save_positions(struct bus *bus);
