/* One reader for each kind of entry that matters to a fate, for the checker's own files only. */
#pragma once

#include "conformance/checker/model.h"

typedef void entry_reader(struct checker *checker, const json_t *entry);

/* read_org.c: what the org published, sent and was told. */
entry_reader read_published, read_subscribed, read_delivered, read_withheld, read_keepalive,
    read_unsubscribed, read_committed, read_moved, read_refused, read_fault;

/* read_sender.c: what the built-in sender's channels did. */
entry_reader read_started, read_owed, read_stopped, read_error, read_received, read_passed, read_saved,
    read_set_aside;

/* read_flow.c: what its flow did with a message. */
entry_reader read_message_call, read_accepted, read_rejected, read_handling, read_parts_left, read_sends_left,
    read_finished, read_queued, read_dequeued, read_dead_lettered;

/* The subscription that an entry names, or NULL. */
struct subscription_state *checker_subscription(const struct checker *checker, const json_t *entry);

/* The message that an entry names under `key`, or NULL. */
struct message_state *checker_message(const struct checker *checker, const json_t *entry, const char *key);

/* The flow works on the delivery from now on, as a part of this message. */
void message_take(const struct checker *checker, struct message_state *message, struct delivery *delivery);

/* The flow no longer does. */
void message_release(struct message_state *message);

/* Ends the try that is under way. */
void message_land(struct message_state *message, enum ending ending);

/* read_records.c: the rows of queries, and POSTs with the records that they hold. */
entry_reader read_selected, read_run, read_tier, read_basket, read_uploaded;
void read_post(struct checker *checker, struct message_state *message, const json_t *entry);

/* story.c: what running a failed scenario again showed. */
entry_reader read_remedies;

/* read_outsider.c: what any other consumer is seen to have done. */
entry_reader read_outsider_call, read_observed;
