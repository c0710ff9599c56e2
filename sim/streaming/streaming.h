/* PushTopics and generic channels. Both are ordinary records: this module checks them as they are written,
 * keeps a topic on the bus for each, and turns committed changes into PushTopic events. */
#pragma once

#include "base/shape.h"
#include "sim/api/router.h"

struct streaming;

/* The org key `pushTopics`. */
extern const struct shape streaming_push_topics_shape;

/* A generic channel's `push` resource. */
extern const struct route streaming_routes[];

/* A definition writes the records for whatever `pushTopics` and `streamingChannels` say differently from last
 * time. Call streaming_new() after bus_new(). */
extern const struct part streaming_part;
struct streaming *streaming_new(struct org *org);
