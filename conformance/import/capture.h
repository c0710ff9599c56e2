/* Captured messages, brought from each client's form into one. */
#pragma once

#include "base/jw.h"
#include "base/node.h"

enum capture_kind { CAPTURE_PLATFORM, CAPTURE_CHANGE, CAPTURE_PUSH_TOPIC, CAPTURE_GENERIC, CAPTURE_ROWS };

/* It owns its members, any of which may be NULL. */
struct capture {
    enum capture_kind kind;
    struct place place;
    bool xml;      /* so all of its values are text */
    bool cometd;   /* it came over the Streaming API */
    char *channel; /* a topic, or a managed subscription's name */
    char *object;  /* of a change event or of rows */
    int64_t replay_id;
    int64_t time_ms; /* 0 if it does not say */
    json_t *header;  /* keys of the `emit` step, as they came */
    json_t *values;  /* an object of fields; for rows an array of them; for a generic event its text */
};

/* An empty list that owns its `struct capture *`. */
GPtrArray *capture_list_new(void);

/* Appends the messages of a file: the sender's, CometD's or the npm client's, or those in a journal. A file
 * without any is FAIL_INPUT. */
bool capture_read(GPtrArray *captures, const char *path, GError **error);

/* The same for text in memory. */
bool capture_parse(GPtrArray *captures, const char *name, const char *text, GError **error);
