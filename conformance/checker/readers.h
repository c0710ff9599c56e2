/* One reader for each kind of entry that matters to a fate, for the checker's own files only. */
#pragma once

#include "conformance/checker/model.h"

typedef void entry_reader(struct checker *checker, const json_t *entry);

/* read_org.c: what the org published, sent and was told. */
entry_reader read_published, read_subscribed, read_delivered, read_withheld, read_keepalive,
    read_unsubscribed, read_committed, read_moved, read_refused;

/* read_sender.c: what the built-in sender did with it. */
entry_reader read_started, read_stopped, read_received, read_passed, read_saved, read_accepted, read_finished,
    read_queued, read_dequeued, read_dead_lettered, read_message_call;

/* read_outsider.c: what any other consumer is seen to have done. */
entry_reader read_outsider_call, read_observed;
