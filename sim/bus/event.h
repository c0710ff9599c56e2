/* One event as the bus keeps it: a small head, then its bytes, in one piece of the store. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each kind has a retention and a delivery allocation. */
enum event_kind { EVENT_PLATFORM, EVENT_CHANGE, EVENT_PUSH_TOPIC, EVENT_GENERIC, EVENT_KIND_COUNT };

struct event {
    int64_t number;    /* the org's own, never repeated: what the journal knows it by */
    int64_t replay_id; /* never falls along a topic */
    int64_t time_ms;   /* when it was published, by the calendar */
    uint32_t size;
    uint32_t schema; /* an index into the bus's schemas; unused for PushTopic and generic events */

    /* A platform or change event: the `events` field of a FetchResponse, ready to send. Otherwise the
     * JSON of its CometD `data`, terminated, then the users that it is for, if not for all. */
    uint8_t bytes[];
};
