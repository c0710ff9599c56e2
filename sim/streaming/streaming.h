/* PushTopics and generic channels. Both are ordinary records: this module checks them as they are written,
 * keeps a topic on the bus for each, and turns committed changes into PushTopic events. */
#pragma once

#include "base/shape.h"

#define STREAMING_CHANNEL "StreamingChannel"

struct bus;
struct meta;
struct records;
struct streaming;

/* The org key `pushTopics`. */
extern const struct shape streaming_push_topics_shape;

/* A definition writes the records for whatever `pushTopics` and `streamingChannels` say differently from last
 * time. Call streaming_new() after bus_new(). */
extern const struct part streaming_part;
struct streaming *streaming_new(const struct part_env *env, const struct meta *meta, struct records *records,
                                struct bus *bus);
