/* A platform or change event in the form that Pub/Sub sends: field 1 of a FetchResponse, which is a
 * ConsumerEvent. Keeping events so makes a response a run of copies. */
#pragma once

#include "sim/bus/event.h"
#include "wire/avro.h"

struct event_frame {
    struct avro_span id, schema_id, payload, replay_id;
};

void frame_put(GString *out, const struct event_frame *frame);

/* The parts are borrowed from `event`. */
struct event_frame frame_of(const struct event *event);
