/* Finds the messages in a text, in whatever a client, broker, cloud service or logger has put round them.
 *
 * No envelope is known by name. The search descends through every object, array and string, decoding strings
 * that hold JSON, base64 or gzip, until it meets something with the form of a payload. On the way down it
 * notes the topic, replay ID and event ID that it passes. */
#pragma once

#include "conformance/import/capture.h"

struct envelope_search {
    GPtrArray *captures;     /* gains the messages */
    struct remarks *remarks; /* gains whatever was passed over */
    bool has_channel;        /* the user has named the topic, so custom fields alone are a platform event */
    size_t unpacked_bytes;
};

/* `name` stands for the file in remarks. Fails if the text has no message, at its first damage if it has any.
 */
bool envelope_search_text(struct envelope_search *search, const char *name, const char *text, GError **error);
