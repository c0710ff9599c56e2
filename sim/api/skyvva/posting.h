/* Writes the records of an upload, parents before children, each with a message that says how it went.
 *
 * A refused record fails its own message, and the messages of the records below it stay Pending. All others
 * go through. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/api/skyvva/upload.h"

enum message_status { MESSAGE_COMPLETED, MESSAGE_FAILED, MESSAGE_PENDING, MESSAGE_STATUS_COUNT };

struct posting {
    struct api_org *org;
    const char *user_id;
    const char *basket_id;   /* or NULL */
    const char *transfer_id; /* or NULL */
    json_t *report;          /* if not NULL, an array that gets an element for each message */
    int64_t counts[MESSAGE_STATUS_COUNT];
    void (*on_progress)(const struct posting *posting, size_t next_offset);
};

/* Posts the roots that begin at `offset` in `marks` and after it. It commits as it goes, always between two
 * roots, and inside each of those transactions it calls `on_progress`, if there is one. */
void posting_run(struct posting *posting, const struct mapping *root, const GString *marks, size_t offset);
