/* Which topics carry which events: the org keys `changeDataCapture` and `channels`. The standard channel,
 * ChangeEvents, is one like the custom ones; an object is captured once any channel has it as a member.
 *
 * All of this is built anew by each definition, so no pointer outlives the next org_define(). */
#pragma once

#include "sim/bus/post.h"

struct event_channel;
struct channels;

#define STANDARD_CHANNEL "ChangeEvents"
#define CHANNEL_SUFFIX "__chn"

enum { CHANNEL_MAX_COUNT = 100, MEMBER_MAX_ENRICHED = 10 };

struct member {
    const struct event_channel *channel;
    const char *key; /* as the definition spells it */
    const struct object *object;
    GPtrArray *enriched;    /* of const struct field *, as defined */
    const char *expression; /* or NULL */
    struct filter *filter;
};

struct event_channel {
    const char *name; /* "Sales__chn" */
    const char *label;
    bool of_changes;
    struct topic *topic;
    GPtrArray *members;
};

/* Where the events of one object, or of one platform event, go. */
struct route_plan {
    GPtrArray *topics;   /* that take each event as it is: its own topic first */
    GPtrArray *tailored; /* of the members that have a filter or enriched fields */
};

/* Reads the definition without any effect. The caller owns the result. */
struct channels *channels_read(const struct meta *meta, const struct node *definition, GError **error);
void channels_free(struct channels *channels);

/* Takes `channels`, and opens, closes and removes topics to fit. */
void channels_apply(struct bus *bus, struct channels *channels);

/* The topics that exist, or would once their object was captured, ending with NULL. The caller frees them. */
char **channels_topic_names(const struct channels *channels, const struct meta *meta);

/* Whether `topic` is one of those. */
bool bus_knows_topic(const struct bus *bus, const char *topic);

/* Of struct event_channel, the standard one first. Borrowed. */
const GPtrArray *bus_channels(const struct bus *bus);

/* Each returns NULL if there is none. `name` may be NULL. */
const struct event_channel *channels_find(const struct bus *bus, const char *name);
const struct member *channel_member(const struct event_channel *channel, const struct object *object);

/* NULL for an object that is not captured. */
const struct route_plan *channels_plan(const struct bus *bus, const char *entity);

/* The platform event or capturable object for "Order__e", "Account" or "AccountChangeEvent", or NULL. */
const struct object *channels_entity(const struct meta *meta, const char *name);

/* The same for a name in a user's file. */
const struct object *channels_need_entity(const struct meta *meta, const struct node *name, GError **error);

/* "Order__e" or "AccountChangeEvent". */
static inline const char *channels_event_name(const struct object *object)
{
    return object->flags & OBJECT_EVENT ? object->name : object->change_event_name;
}

bool member_admits(const struct member *member, const struct new_event *new_event);

/* Marks its enriched fields, and those of its filter. */
void member_enrich(const struct member *member, const struct object *object, field_marks *shown);

/* Whether `name` can name a channel or managed subscription: letters, digits and single underscores, from a
 * letter to a letter or digit. */
bool is_developer_name(const char *name);
