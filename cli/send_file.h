/* What `send` and `resend` share: a sender made from its file and the environment, with its log on standard
 * error. */
#pragma once

#include "base/journal.h"
#include "base/node.h"
#include "sender/sender.h"

struct send_file {
    struct loop *loop;
    struct journal *journal;
    struct sender *sender; /* not started */

    struct node *root;
    struct node *handed; /* the settings that `conform` hands over, or NULL */
    struct flow_plan *plan;
    struct credentials *credentials;
    struct tls_authority *certificate; /* of its https channels, or NULL */
    GPtrArray *texts;                  /* that the sender borrows */
};

/* The keys of the file. */
extern const struct shape send_file_shape;

struct send_options {
    bool triggered, traced; /* as in struct sender_env */
};

/* With a NULL `path`, the sender and flow are those of $ORGSIM_SETTINGS. */
struct send_file *send_file_open_with(const char *path, const struct send_options *options, GError **error);
struct send_file *send_file_open(const char *path, GError **error);
void send_file_close(struct send_file *file);

/* Opens only the state that the file names, to be read, whether or not a sender holds it. */
struct state *send_file_read_state(const char *path, GError **error);
