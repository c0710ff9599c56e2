/* The SKYVVA receiver: sends an upload to an inbound interface through V4/integrate.
 *
 * It reads the interface, then the whole upload, counting root records; so a broken upload sends nothing.
 * Then it sends the upload in one call, or as one basket for each part. */
#pragma once

#include "base/journal.h"
#include "sender/login.h"
#include "sender/receiver/tier.h"

/* The error code of an upload that cannot be read. */
#define RECEIVER_BAD_UPLOAD "INVALID_UPLOAD"

struct receiver_transfer;

enum receiver_format { RECEIVER_JSON, RECEIVER_XML, RECEIVER_ANY_FORMAT };
extern const char *const receiver_format_names[]; /* of the first two, and then NULL */

/* The texts are borrowed until the transfer ends. */
struct receiver_request {
    const char *integration;
    const char *interface;
    enum tier mode;
    enum receiver_format request_format, response_format; /* only the first may be RECEIVER_ANY_FORMAT */
    int64_t timeout_ms;                                   /* of each call; 0 for the login's default */
    const char *message_id;
    GBytes *body; /* XML or JSON */
};

/* `done` runs once, later, with the last reply or the first failure. The transfer is then gone. */
struct receiver_transfer *receiver_send(struct login *login, struct journal *journal,
                                        const struct receiver_request *request, login_done_fn *done,
                                        void *user);
void receiver_cancel(struct receiver_transfer *transfer);
