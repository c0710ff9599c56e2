/* The ways in which an event comes by its fate, for the checker's own files only. */
#pragma once

#include "conformance/checker/fate.h"
#include "conformance/checker/model.h"

/* Whose fault a loss is. */
enum blame {
    BLAME_NOBODY,     /* the event was out of any consumer's reach */
    BLAME_PAYLOAD,    /* nobody could have read it, but it went unreported */
    BLAME_DOCUMENTED, /* the consumer's, in a way that the adapter's guide describes */
    BLAME_CONSUMER,
};

struct cause {
    const char *key;
    enum fate fate;
    enum blame blame;
    const char *story;   /* follows what is known of the event's last try */
    const char *setting; /* of the built-in sender, that would have saved it */
    const char *advice;  /* the same for any other consumer */
};

const struct cause *cause_of(const struct delivery *delivery, int64_t now_ms);

/* The outcome of one delivery. */
struct outcome cause_outcome(const struct delivery *delivery, int64_t now_ms);
