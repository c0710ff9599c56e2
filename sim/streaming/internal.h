/* What the files of this folder share. */
#pragma once

#include "sim/records/records.h"
#include "sim/soql/predicate.h"
#include "sim/streaming/streaming.h"

#define PUSH_TOPIC "PushTopic"

/* A PushTopic's query and rules, checked against the org's metadata. */
struct push_topic {
    const struct object *object;
    struct soql_tree *tree;
    struct soql_predicate *predicate;
    GPtrArray *selected; /* const struct field *, as are the next two */
    GPtrArray *filtered; /* those in WHERE */
    GPtrArray *watched;  /* an update notifies if one of these has changed */
    bool notifies[CHANGE_UNDELETE + 1];
};

/* One PushTopic or StreamingChannel record. */
struct streaming_channel {
    char id[RECORD_ID_SIZE];
    char *name;               /* on the bus: /topic/Name or /u/path */
    struct push_topic *topic; /* NULL for a generic channel, and where `fault` is set */
    GError *fault;            /* why a PushTopic's query has ceased to fit the org */
};

struct streaming {
    struct part_env env;
    const struct meta *meta;
    struct records *records;
    struct bus *bus;
    GPtrArray *channels;
    struct node *defined; /* the definition last applied, or NULL */
};

/* Fails with the error that refuses the PushTopic record. */
struct push_topic *push_topic_new(const struct meta *meta, const struct record *record, GError **error);
void push_topic_free(struct push_topic *topic);

/* Publishes the topic's events for a commit. */
void push_topic_notify(const struct streaming *streaming, const struct streaming_channel *channel,
                       const struct commit *commit);

const struct streaming_channel *streaming_find(const struct streaming *streaming, const char *name);

/* Brings the records into line with the org keys. */
bool streaming_write_records(void *self, const struct node *definition, GError **error);
