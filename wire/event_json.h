/* Turns an Avro payload into the JSON that people know from CometD and the adapter, in one pass and without
 * allocating. Any bytes are safe to give it.
 *
 * Fields come in schema order. Date-times become "2024-04-09T20:26:27.000Z", dates "2024-04-09" and times
 * "20:26:27.000Z". A platform event shows every field. A change event shows the fields that have a value, and
 * a cleared field as null; its header names fields ("BillingAddress.City") in place of bitmaps. */
#pragma once

#include "wire/event_schema.h"

#include <stdint.h>

enum event_json_style {
    EVENT_JSON_ADAPTER, /* the header has changedFields, nulledFields and diffFields; a diff is a string */
    EVENT_JSON_COMETD,  /* the header has changedFields alone; a diff is {"diff":"..."} */
};

/* Appends the payload as one JSON object. On EVENT_ERROR_PAYLOAD, `out` is left as it was. */
bool event_json_write(GString *out, const struct event_schema *schema, const uint8_t *payload, size_t size,
                      enum event_json_style style, GError **error);
